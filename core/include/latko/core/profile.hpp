// Totals of what latko has done in this process. They are always on, and time no kernel or copy:
// a Profiler does that.
#pragma once

#include <chrono>
#include <cstdint>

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
  KernelProfile all_kernels;
  /// Counted in CPU builds too, wherever a GPU build would cross the bus.
  CopyProfile host_to_device;
  CopyProfile device_to_host;
  CopyProfile device_to_device;
  CopyProfile messages;  ///< sent through MPI, global sums aside; `seconds` is the time waited
  std::int64_t allocations = 0;
  std::int64_t device_bytes = 0;
  std::int64_t peak_device_bytes = 0;
};

namespace detail {
Profile& mutable_profile();
}

/// The totals as they stand now.
inline Profile profile() { return detail::mutable_profile(); }

/// Waits until the kernels launched so far have finished.
void synchronize();

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace latko
