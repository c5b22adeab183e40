#include <latko/io/detail/file_lock.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include <latko/core/detail/report/paths.hpp>
#include <latko/core/error.hpp>

namespace latko::detail {
namespace {

bool has_name(int descriptor, const std::filesystem::path& path) {
  struct stat held = {};
  struct stat named = {};
  return fstat(descriptor, &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino && held.st_dev == named.st_dev;
}

}  // namespace

FileLock::FileLock(std::filesystem::path path, const std::string& if_taken)
    : path_(std::move(path)) {
  // The last holder removes the file, perhaps between these two calls.
  for (;; close(descriptor_)) {
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    check_system(descriptor_ >= 0);
    is_effective_ = flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
    if (!is_effective_ && errno == EWOULDBLOCK) {
      close(descriptor_);
      throw InputError(if_taken);
    }
    if (!is_effective_ || has_name(descriptor_, path_)) return;
  }
}

FileLock::~FileLock() {
  unlink(path_.c_str());
  close(descriptor_);
}

std::uint32_t FileLock::exchange_note(std::uint32_t note) const {
  std::uint32_t left = 0;
  if (pread(descriptor_, &left, sizeof left, 0) != sizeof left) left = 0;
  check_system(pwrite(descriptor_, &note, sizeof note, 0) >= 0);
  return left;
}

bool lacks_locks(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool fails = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno != EWOULDBLOCK;
  close(descriptor);
  return fails;
}

}  // namespace latko::detail
