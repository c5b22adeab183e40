#pragma once

#include <filesystem>
#include <string>

namespace latko::detail {

/// Keeps other processes from the same work, by a lock on a small file. The system releases it when
/// its process ends in any way. On a file system without locks it keeps nobody out. Not collective.
class FileLock {
 public:
  /// Throws an InputError, with the message `if_taken` if another process has the lock.
  FileLock(std::filesystem::path path, const std::string& if_taken);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  bool is_effective() const { return is_effective_; }

  /// Leaves a number for the next holder, should this one be killed. Returns the one that was left
  /// for this holder, or 0.
  std::uint32_t exchange_note(std::uint32_t note) const;

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
  bool is_effective_ = true;
};

/// Whether the file is there, on a file system that cannot lock it.
bool lacks_locks(const std::filesystem::path& path);

}  // namespace latko::detail
