#include <latko/core/detail/device/transfer.hpp>

#include <latko/core/detail/runtime/observer.hpp>
#include <latko/core/error.hpp>

#include "device_api.hpp"

namespace latko::detail {
namespace {

CopyProfile& counter_of(Route route) {
  Profile& counters = mutable_profile();
  if (route == Route::device_to_device) return counters.device_to_device;
  return route == Route::host_to_device ? counters.host_to_device : counters.device_to_host;
}

void counted_copy(device::Stream stream, Route route, void* target, const void* source,
                  std::size_t bytes) {
  if (bytes == 0) return;
  CopyProfile& counter = counter_of(route);
  ++counter.count;
  counter.bytes += static_cast<std::int64_t>(bytes);
  Observer* observer = Observer::current();
  if (observer != nullptr) observer->begin_copy(stream);
  device::copy(stream, route, target, source, bytes);
  if (observer != nullptr) observer->end_copy(stream, route, bytes);
}

}  // namespace

void require_on_device(const void* array) {
  require(array == nullptr || device::can_reach(array),
          "an array is said to be on the device, but is in the host's memory");
}

void copy_bytes(Route route, void* target, const void* source, std::size_t bytes) {
  counted_copy(device::kernel_stream(), route, target, source, bytes);
  synchronize();
}

TransferQueue::TransferQueue() : stream_(device::create_stream()), event_(device::create_event()) {}

TransferQueue::~TransferQueue() { device::destroy(stream_, event_); }

void TransferQueue::follow_kernels() const {
  device::order(device::kernel_stream(), stream_, event_);
}

void TransferQueue::copy(Route route, void* target, const void* source, std::size_t bytes) const {
  counted_copy(stream_, route, target, source, bytes);
}

void TransferQueue::precede_kernels() const {
  device::order(stream_, device::kernel_stream(), event_);
}

void TransferQueue::wait() const { device::wait(stream_); }

}  // namespace latko::detail

void latko::synchronize() { detail::device::wait(detail::device::kernel_stream()); }
