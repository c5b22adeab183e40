#include <latko/core/device/kernel_info.hpp>

#include <latko/core/detail/device/tile.hpp>
#include <latko/core/detail/runtime/observer.hpp>
#include <latko/core/error.hpp>

#include "tuner.hpp"

namespace latko {
namespace {

std::optional<LaunchShape> shape_override;
bool ran_forward = false;

void check(const LaunchShape& shape) {
  const int size = shape.group_size;
  detail::require(
      size > 0 && size % LaunchShape::kGranularity == 0 && size <= LaunchShape::kLargest,
      "a launch group of {} is not a multiple of {} up to {}", size, LaunchShape::kGranularity,
      LaunchShape::kLargest);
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

bool detail::next_sweep_is_backward() {
  ran_forward = !ran_forward;
  return kTiled && !ran_forward;
}

void detail::reset_sweep_direction() { ran_forward = false; }

detail::LaunchRecord::LaunchRecord(const KernelInfo& kernel) : kernel_(kernel) {
  if (!shape_override && tuner::is_trial(kernel)) {
    synchronize();
    trial_.emplace();
  }
  if (Observer* observer = Observer::current()) observer->begin_kernel(kernel);
}

void detail::LaunchRecord::finish() const {
  if (Observer* observer = Observer::current())
    observer->end_kernel(kernel_, tuner::has_shaped(kernel_));
  if (trial_) {
    synchronize();
    tuner::add_trial(kernel_, trial_->seconds());
  }
  KernelProfile& total = mutable_profile().all_kernels;
  ++total.launches;
  total.flops += kernel_.flops;
  total.bytes += kernel_.bytes;
}

}  // namespace latko
