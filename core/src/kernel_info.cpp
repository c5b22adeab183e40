#include <latko/core/kernel_info.hpp>

#include <latko/core/error.hpp>

namespace latko {
namespace {

std::optional<LaunchShape> shape_override;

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
  return shape_override.value_or(kernel.shape);
}

detail::LaunchRecord::LaunchRecord(const KernelInfo& kernel) : kernel_(kernel) {
  if (mutable_profile().timed) {
    synchronize();
    watch_.emplace();
  }
}

void detail::LaunchRecord::finish() const {
  Profile& counters = mutable_profile();
  double seconds = 0;
  if (watch_) {
    synchronize();
    seconds = watch_->seconds();
    add_launch(counters.kernels[kernel_.label], kernel_, seconds);
  }
  add_launch(counters.all_kernels, kernel_, seconds);
}

}  // namespace latko
