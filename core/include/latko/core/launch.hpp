// The one function that starts kernels. Code that includes this header links Kokkos::kokkos.
#pragma once

#include <algorithm>

#include <latko/core/detail/kokkos_compat.hpp>
#include <latko/core/kernel_info.hpp>
#include <latko/core/macros.hpp>

namespace latko {
namespace detail {

template <class Functor>
struct AsRank2 {
  Functor functor;
  LATKO_INLINE void operator()(int item, int /*zero*/) const { functor(item); }
};

}  // namespace detail

/// Calls `functor(item)` for every item below `items`, in any order, and may return before it is
/// done. On a GPU, items that differ only in their low five bits run in adjacent threads of a warp.
///
/// `ResidentGroups` is how many of the largest groups a GPU multiprocessor must be able to hold at
/// once, which caps the registers of a thread.
template <int ResidentGroups = 1, class Functor>
void launch(const KernelInfo& kernel, int items, const Functor& functor) {
  if (items <= 0) return;
  const detail::LaunchRecord record(kernel);
  const int group = detail::shape_for(kernel).group_size;
  using Index = Kokkos::IndexType<int>;
  if constexpr (kOnGpu) {
    // Only a tiled policy takes its block size at run time on every Kokkos release. The hint
    // passes the functor as a kernel argument, not through constant memory.
    using Policy =
        Kokkos::MDRangePolicy<detail::ExecutionSpace, Index,
                              Kokkos::Rank<2, Kokkos::Iterate::Left, Kokkos::Iterate::Left>,
                              Kokkos::LaunchBounds<LaunchShape::kLargest, ResidentGroups>>;
    Kokkos::parallel_for(
        kernel.label,
        Kokkos::Experimental::require(Policy({0, 0}, {items, 1}, {group, 1}),
                                      Kokkos::Experimental::WorkItemProperty::HintLightWeight),
        detail::AsRank2<Functor>{functor});
  } else {
    // Few items must still reach every thread.
    const int chunk = std::clamp(items / (8 * detail::host_threads()), 1, group);
    Kokkos::parallel_for(
        kernel.label,
        Kokkos::RangePolicy<detail::ExecutionSpace, Index>(0, items).set_chunk_size(chunk),
        functor);
  }
  record.finish();
}

}  // namespace latko
