// The one function that starts kernels. Code that includes this header links Kokkos::kokkos.
#pragma once

#include <algorithm>

#include <latko/core/detail/device/gpu_launch.hpp>
#include <latko/core/detail/device/kokkos_compat.hpp>
#include <latko/core/device/kernel_info.hpp>

namespace latko {

/// Calls `functor(item)` for every item below `items`, in any order, and may return before it is
/// done. On a GPU, it follows the work of Kokkos's default execution space, items that differ only
/// in their low five bits run in adjacent threads of a warp, and atomics may have up to 8 bytes.
///
/// `ResidentGroups` is how many of the largest groups a GPU multiprocessor must be able to hold at
/// once, which caps the registers of a thread.
template <int ResidentGroups = 1, class Functor>
void launch(const KernelInfo& kernel, int items, const Functor& functor) {
  if (items <= 0) return;
  const detail::LaunchRecord record(kernel);
  const int group = detail::shape_for(kernel).group_size;
  if constexpr (kOnGpu) {
    detail::start_on_gpu<LaunchShape::kLargest, ResidentGroups>(kernel.label, items, {group},
                                                                functor);
  } else {
    // Few items must still reach every thread.
    const int chunk = std::clamp(items / (8 * detail::host_threads()), 1, group);
    using Policy = Kokkos::RangePolicy<detail::ExecutionSpace, Kokkos::IndexType<int>>;
    Kokkos::parallel_for(kernel.label, Policy(0, items).set_chunk_size(chunk), functor);
  }
  record.finish();
}

}  // namespace latko
