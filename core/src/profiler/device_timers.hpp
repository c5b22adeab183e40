#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include <latko/core/profile.hpp>

#include "device/device_api.hpp"
#include "launch_sampler.hpp"

namespace latko::detail {

/// Times work on the device by the device's clock, without waiting for it. The times come later,
/// in the order in which the work was queued.
class DeviceTimers {
 public:
  /// What the owner wants back with a time.
  struct Tag {
    int node;
    int label;
    bool is_copy;
    bool is_traced;
  };
  /// `start` is by the `clock` of the constructor, and is only good for traced work.
  using Receiver = std::function<void(const Tag&, double start, double seconds)>;

  DeviceTimers(const Stopwatch& clock, Receiver receiver);
  DeviceTimers(const DeviceTimers&) = delete;
  DeviceTimers& operator=(const DeviceTimers&) = delete;
  ~DeviceTimers();

  /// With a sampler, which must outlive the next `drain`, the time may be its estimate.
  void begin(device::Stream stream, LaunchSampler* sampler = nullptr);
  void end(device::Stream stream, const Tag& tag);

  /// Waits for all timed work, and hands over its times.
  void drain();

 private:
  struct Slot {
    device::Timer begin = nullptr;
    device::Timer end = nullptr;
    Tag tag{};
    LaunchSampler* sampler = nullptr;
    bool is_timed = true;
    bool found_idle = false;
    double queued_at = 0;  // by the host's clock
    double delay = 0;      // the part of the time between the marks that is not the work's
  };

  void hand_over_oldest();
  void hand_over_finished();
  double time_of_marks();
  void set_origin();

  const Stopwatch& clock_;
  Receiver receiver_;
  std::vector<Slot> ring_;
  std::size_t oldest_ = 0;
  std::size_t next_ = 0;
  device::Timer origin_;
  double origin_seconds_ = 0;
  double marks_seconds_ = 0;
  double last_kernel_end_ = 0;
};

}  // namespace latko::detail
