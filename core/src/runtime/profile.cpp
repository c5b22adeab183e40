#include <latko/core/profile.hpp>

#include "device/device_api.hpp"

namespace latko {

Profile& detail::mutable_profile() {
  static Profile counters;
  return counters;
}

Profile profile() { return detail::mutable_profile(); }

void set_profile_timing(bool on) { detail::mutable_profile().timed = on; }

void synchronize() { detail::device::wait(detail::device::kernel_stream()); }

}  // namespace latko
