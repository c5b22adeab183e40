#include "device_timers.hpp"

#include <utility>

namespace latko::detail {
namespace {

// The host can run this far ahead of the device.
constexpr std::size_t kSlots = 512;

// A GPU gives a time difference as a float, which resolves 0.1 microseconds for this long.
constexpr double kSecondsForAnOrigin = 1;

}  // namespace

DeviceTimers::DeviceTimers(const Stopwatch& clock, Receiver receiver)
    : clock_(clock),
      receiver_(std::move(receiver)),
      ring_(kSlots),
      origin_(device::create_timer()) {
  for (Slot& slot : ring_) {
    slot.begin = device::create_timer();
    slot.end = device::create_timer();
  }
  set_origin();
}

DeviceTimers::~DeviceTimers() {
  for (const Slot& slot : ring_) {
    device::destroy_timer(slot.begin);
    device::destroy_timer(slot.end);
  }
  device::destroy_timer(origin_);
}

void DeviceTimers::begin(device::Stream stream) {
  if (next_ - oldest_ == kSlots) {
    hand_over_oldest();
    if (clock_.seconds() > origin_seconds_ + kSecondsForAnOrigin) drain();
  }
  device::mark(stream, ring_[next_ % kSlots].begin);
}

void DeviceTimers::end(device::Stream stream, const Tag& tag) {
  Slot& slot = ring_[next_ % kSlots];
  device::mark(stream, slot.end);
  slot.tag = tag;
  ++next_;
}

void DeviceTimers::drain() {
  while (oldest_ < next_) hand_over_oldest();
  if (clock_.seconds() > origin_seconds_ + kSecondsForAnOrigin) set_origin();
}

void DeviceTimers::hand_over_oldest() {
  const Slot& slot = ring_[oldest_++ % kSlots];
  const double seconds = device::seconds_between(slot.begin, slot.end);
  const double start =
      slot.tag.is_traced ? origin_seconds_ + device::seconds_between(origin_, slot.begin) : 0;
  receiver_(slot.tag, start, seconds);
}

void DeviceTimers::set_origin() {
  synchronize();
  device::mark(device::kernel_stream(), origin_);
  synchronize();
  origin_seconds_ = clock_.seconds();
}

}  // namespace latko::detail
