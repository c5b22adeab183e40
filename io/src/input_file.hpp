#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

#include <latko/core/error.hpp>

namespace latko::detail {

/// A file opened by one rank. Its errors are InputErrors that leave naming the file to the caller.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  std::uint64_t size() const { return size_; }
  std::istream& stream() { return stream_; }
  void read(std::uint64_t offset, void* target, std::size_t bytes);
  /// The first `bytes` bytes, or all if there are fewer.
  std::string start(std::size_t bytes);

 private:
  std::ifstream stream_;
  std::uint64_t size_ = 0;
};

/// Runs `action`, and puts the file's name before its InputErrors.
template <class Action>
auto naming_the_file(const std::filesystem::path& path, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(concat("cannot load '", path.string(), "': ", error.what()));
  }
}

}  // namespace latko::detail
