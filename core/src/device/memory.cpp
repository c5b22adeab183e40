#include <latko/core/device/memory.hpp>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <string>

#include <latko/core/config.hpp>
#include <latko/core/error.hpp>
#include <latko/core/profile.hpp>

#include "device_api.hpp"

namespace latko {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

double free_host_memory() {
  double bytes = kUnlimited;
  std::ifstream file("/proc/meminfo");
  for (std::string word; file >> word;) {
    if (word == "MemAvailable:" && file >> bytes) bytes *= 1024;
  }
  // A container or a batch job may have less than the machine.
  double limit = 0;
  if (std::ifstream("/sys/fs/cgroup/memory.max") >> limit) {
    bytes = std::min(bytes, limit - static_cast<double>(profile().device_bytes));
  }
  return bytes;
}

double room_under_limit() {
  const char* text = std::getenv("LATKO_MEMORY_LIMIT_MB");
  if (text == nullptr || *text == '\0') return kUnlimited;
  char* end = nullptr;
  const long long megabytes = std::strtoll(text, &end, 10);
  detail::require(*end == '\0' && megabytes > 0,
                  "LATKO_MEMORY_LIMIT_MB is '{}', but must be a positive whole number", text);
  return 1e6 * static_cast<double>(megabytes) - static_cast<double>(profile().device_bytes);
}

}  // namespace

double available_memory(const Communicator& communicator) {
  const int ranks_on_node = communicator.node().size();
  double bytes = 0;
  communicator.agree([&] {
    const int devices = std::max(1, detail::device::count());
    const int sharers = (ranks_on_node + devices - 1) / devices;
    const double free = kOnGpu ? detail::device::free_bytes() : free_host_memory();
    bytes = std::max(0.0, std::min(free / sharers, room_under_limit()));
  });
  return -communicator.max(-bytes);
}

}  // namespace latko
