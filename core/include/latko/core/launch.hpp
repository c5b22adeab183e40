// The one function that starts kernels. Code that includes this header links Kokkos::kokkos.
#pragma once

#include <latko/core/detail/device/gpu_launch.hpp>
#include <latko/core/detail/device/kokkos_launch.hpp>
#include <latko/core/device/kernel_info.hpp>

namespace latko {

/// How a kernel starts on a GPU. CUDA's or HIP's own launch takes the tuner's group size, and is
/// for kernels that it makes over 3% faster. A build with Kokkos alone has no such launch.
enum class Start { through_kokkos, directly };

/// Calls `functor(item)` for every item below `items`, in any order, and may return before it is
/// done. On a GPU, it follows the earlier work of execution_space(), items that differ only
/// in their low five bits run in adjacent threads of a warp, and atomics may have up to 8 bytes.
///
/// `ResidentGroups` is how many of the largest groups a GPU multiprocessor must be able to hold at
/// once, which caps the registers of a thread.
template <int ResidentGroups = 1, Start How = Start::through_kokkos, class Functor>
void launch(const KernelInfo& kernel, int items, const Functor& functor) {
  if (items <= 0) return;
  const detail::LaunchRecord record(kernel);
  if constexpr (detail::kUsesVendorApi && How == Start::directly) {
    constexpr int kTeam = detail::kTileCells;
    const int threads = (detail::shape_for(kernel).group_size + kTeam - 1) / kTeam * kTeam;
    detail::start_directly<LaunchShape::kLargest, ResidentGroups>(kernel.label, items, {threads},
                                                                  functor);
  } else {
    // On a GPU, Kokkos chooses the groups.
    const int chunk = kOnGpu ? 1 : detail::shape_for(kernel).group_size;
    detail::start_range<LaunchShape::kLargest, ResidentGroups>(kernel.label, items, chunk, functor);
  }
  record.finish();
}

}  // namespace latko
