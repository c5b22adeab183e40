#include <latko/core/device/memory.hpp>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <string>

#include <latko/core/detail/device/kokkos_compat.hpp>
#include <latko/core/error.hpp>
#include <latko/core/profile.hpp>

#include "device/device_api.hpp"
#include "host_facts.hpp"
#include "placement.hpp"

namespace latko {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

double room_under_limit() {
  const char* text = std::getenv("LATKO_MEMORY_LIMIT_MB");
  if (text == nullptr || *text == '\0') return kUnlimited;
  char* end = nullptr;
  const long long megabytes = std::strtoll(text, &end, 10);
  detail::require(*end == '\0' && megabytes > 0,
                  "LATKO_MEMORY_LIMIT_MB is '{}', but must be a positive whole number", text);
  return 1e6 * static_cast<double>(megabytes) - static_cast<double>(profile().device_bytes);
}

std::shared_ptr<void> try_to_allocate(std::size_t bytes) {
  try {
    return {detail::DeviceSpace().allocate(bytes),
            [bytes](void* data) { detail::DeviceSpace().deallocate(data, bytes); }};
  } catch (const std::exception&) {
    return nullptr;
  }
}

}  // namespace

double available_memory(const Communicator& communicator, std::optional<double> wanted) {
  std::size_t identity = 0;
  std::optional<double> free;
  double room = 0;
  communicator.agree([&] {
    static const std::size_t own = std::hash<std::string>()(detail::device::identity());
    identity = own;
    if (kOnGpu) free = detail::device::free_bytes();
    if (!kOnGpu || !(free || wanted)) free = detail::host_memory().free;
    room = std::min(room_under_limit(), kOnGpu ? kUnlimited : detail::room_under_ulimits());
  });
  const Communicator node = communicator.node();
  const double share =
      free ? *free / detail::sharers_of(detail::gather_from(node, identity), node.rank())
           : detail::room_by_trial(node, wanted.value_or(0), try_to_allocate);
  return -communicator.max(-std::max(0.0, std::min(share, room)));
}

}  // namespace latko
