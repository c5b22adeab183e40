// Counters of what latko has done in this process. They are always on. Times that need the device
// to be synchronised around each step are taken only after set_profile_timing(true). For a
// profile that does not wait at each step, see profiler.hpp.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

namespace latko {

enum class CopyRoute { host_to_device, device_to_host, device_to_device, host_to_host };

struct CopyProfile {
  std::int64_t count = 0;
  std::int64_t bytes = 0;
  double seconds = 0;
};

struct KernelProfile {
  std::int64_t launches = 0;
  double flops = 0;
  double bytes = 0;
  double seconds = 0;
};

struct Profile {
  bool timed = false;
  KernelProfile all_kernels;
  std::map<std::string, KernelProfile, std::less<>> kernels;  ///< by label, while timing is on
  /// Counted in CPU builds too, wherever a GPU build would cross the bus.
  CopyProfile host_to_device;
  CopyProfile device_to_host;
  CopyProfile device_to_device;
  CopyProfile messages;  ///< sent through MPI, global sums aside; `seconds` is the time waited
  std::int64_t allocations = 0;
  std::int64_t device_bytes = 0;
  std::int64_t peak_device_bytes = 0;
};

/// The counters as they stand now.
Profile profile();
void set_profile_timing(bool on);

/// Waits until the kernels launched so far have finished.
void synchronize();

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

namespace detail {

Profile& mutable_profile();

}  // namespace detail
}  // namespace latko
