// Replacing a file without harming what is around it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

namespace latko::detail {

/// Throws an InputError with the system's reason, unless its last call has succeeded.
void check_system(bool succeeded);

/// The absolute name that all symbolic links lead to, whether or not a file has it.
std::filesystem::path resolved(const std::filesystem::path& path);

/// `.NAME` and the ending, in the same folder. No pattern such as `NAME*` matches it.
std::filesystem::path hidden_beside(const std::filesystem::path& path, std::string_view ending);

/// A file that is written under a hidden name and then renamed, so that a failure leaves an older
/// one whole. It follows a symbolic link. Its steps throw an InputError with the bare reason.
class Replacement {
 public:
  static constexpr std::string_view kEnding = ".partial-";

  /// The number tells it from those of other jobs, whose process numbers may equal this one's.
  Replacement(const std::filesystem::path& path, std::uint32_t number);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  /// Removes the hidden file if this one created it, and it is still there.
  ~Replacement();

  const std::filesystem::path& target() const { return target_; }
  const std::filesystem::path& temporary() const { return temporary_; }

  /// Throws unless the target is a regular file, or does not exist.
  void check_target() const;
  void create();
  void write(std::string_view content) const;
  /// Renames, with the mode of any file that is replaced, and its owner and group where allowed.
  void commit() const;

  /// Runs `steps`, and adds the file's name to their errors.
  void explain(const std::function<void()>& steps) const;

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  bool is_created_ = false;
};

/// All those steps, for one process. Throws an InputError.
void replace_file(const std::filesystem::path& path, std::string_view content);

}  // namespace latko::detail
