#include <latko/core/device/kernel_info.hpp>

#include <latko/core/error.hpp>

#include "profiler/kokkos_watch.hpp"
#include "profiler/recorder.hpp"
#include "tuner.hpp"

namespace latko {
namespace {

std::optional<LaunchShape> shape_override;
bool ran_forward = false;
bool is_trial = false;  // of the launch under way

void check(const LaunchShape& shape) {
  const int size = shape.group_size;
  detail::require(
      size > 0 && size % LaunchShape::kGranularity == 0 && size <= LaunchShape::kLargest,
      "a launch group of ", size, " is not a multiple of ", LaunchShape::kGranularity, " up to ",
      LaunchShape::kLargest);
}

void add_launch(KernelProfile& total, const KernelInfo& kernel, double seconds) {
  ++total.launches;
  total.flops += kernel.flops;
  total.bytes += kernel.bytes;
  total.seconds += seconds;
}

}  // namespace

void override_launch_shape(const std::optional<LaunchShape>& shape) {
  if (shape) check(*shape);
  shape_override = shape;
}

LaunchShape detail::shape_for(const KernelInfo& kernel) {
  check(kernel.shape);
  return shape_override ? *shape_override : tuner::shape_for(kernel);
}

bool detail::turns_around() {
  ran_forward = !ran_forward;
  return kOnGpu && !ran_forward;
}

void detail::face_forward() { ran_forward = false; }

detail::LaunchRecord::LaunchRecord(const KernelInfo& kernel) : kernel_(kernel) {
  is_trial = !shape_override && tuner::is_trial(kernel);
  if (is_trial || mutable_profile().timed) {
    synchronize();
    watch_.emplace();
  }
  if (Recorder* recorder = Recorder::current()) {
    KokkosWatch::look_away();
    recorder->begin_kernel(kernel);
  }
}

void detail::LaunchRecord::finish() const {
  if (Recorder* recorder = Recorder::current()) {
    recorder->end_kernel(kernel_, tuner::has_shaped(kernel_));
    KokkosWatch::look_again();
  }
  Profile& counters = mutable_profile();
  double seconds = 0;
  if (watch_) {
    synchronize();
    seconds = watch_->seconds();
  }
  if (is_trial) tuner::add_trial(kernel_, seconds);
  if (counters.timed) add_launch(counters.kernels[kernel_.label], kernel_, seconds);
  add_launch(counters.all_kernels, kernel_, counters.timed ? seconds : 0);
}

}  // namespace latko
