// Starts kernels whose threads work together.
#pragma once

#include <latko/core/launch.hpp>

namespace latko::detail {

/// For teams that need no scratch memory: a warp or a wavefront, or a CPU's single lane.
template <class Functor>
struct WithLane {
  Functor functor;

  LATKO_INLINE void operator()(int item) const { functor(item, Lane(item & (kTileCells - 1))); }
};

/// Calls `functor(item, lane)` for items that fill whole groups, of at most `MostThreads`.
template <int MostThreads, int ResidentGroups = 1, class Functor>
void launch_in_groups(const KernelInfo& kernel, int items, const GpuGroup& group,
                      const Functor& functor) {
  if (items <= 0) return;
  const LaunchRecord record(kernel);
  shape_for(kernel);  // tells the tuner that the caller's slabs are its choice
  if constexpr (kUsesVendorApi) {
    start_directly<MostThreads, ResidentGroups>(kernel.label, items, group,
                                                WithLane<Functor>{functor});
  } else if constexpr (kOnGpu) {
    start_kokkos_teams<MostThreads, ResidentGroups>(kernel.label, items, group, functor);
  } else {
    start_imitated_groups(kernel.label, items, group, LaneBody::of(functor));
  }
  record.finish();
}

/// Calls `functor(item, lane)` for items that fill whole teams. Otherwise it is like `launch`.
template <int ResidentGroups = 1, Start How = Start::through_kokkos, class Functor>
void launch_in_teams(const KernelInfo& kernel, int items, const Functor& functor) {
  if constexpr (kUsesVendorApi || !kTiled) {
    launch<ResidentGroups, How>(kernel, items, WithLane<Functor>{functor});
  } else {
    // Kokkos's barrier holds up a whole group, so teams that go their own ways need one each.
    launch_in_groups<LaunchShape::kLargest, ResidentGroups>(kernel, items, {kTileCells}, functor);
  }
}

}  // namespace latko::detail
