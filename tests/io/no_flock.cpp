// Preloaded, it stands for a file system without locks. LATKO_TEST_ERRNO says how they fail.

#include <sys/file.h>

#include <cerrno>
#include <cstdlib>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the system's are reserved.
extern "C" int flock(int /*descriptor*/, int /*operation*/) noexcept {
  const char* number = std::getenv("LATKO_TEST_ERRNO");
  errno = number == nullptr ? ENOSYS : static_cast<int>(std::strtol(number, nullptr, 10));
  return -1;
}
