#pragma once

#include <cerrno>
#include <filesystem>
#include <string>

#include <latko/core/communicator.hpp>
#include <latko/core/error.hpp>

namespace latko::detail {

/// A file that is written under a temporary name and then renamed, so that a failure leaves an
/// older file whole. Making one checks that the file can be written. Collective.
class StagedFile {
 public:
  StagedFile(std::filesystem::path path, Communicator communicator);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  /// Removes the temporary files that killed processes have left for this path. Not collective.
  static void remove_leftovers(const std::filesystem::path& path);

  /// Runs `action` on the temporary file, on `rank` alone, or on all if each names itself. Its
  /// errors reach all, and name the file.
  void write_on(int rank, const std::function<void(const std::filesystem::path&)>& action) const;

  /// Closes a stream, and throws if any write to it has failed.
  template <class Stream>
  static void close(Stream& file) {
    file.close();
    if (!file) throw Error(std::generic_category().message(errno));
  }

  void commit() const;
  /// Makes rank 0's `text` the whole content, and commits.
  void commit(const std::string& text) const;

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  Communicator communicator_;
};

}  // namespace latko::detail
