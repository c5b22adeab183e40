// Kernels that give each piece of work to a team: 32 adjacent threads on a GPU, and one thread on a
// CPU. In a GPU build they can run in either place.
#pragma once

#include <cstdint>

#include <latko/core/detail/block/workspace.hpp>
#include <latko/core/detail/device/warp.hpp>
#include <latko/core/launch.hpp>

namespace latko::detail {

template <class T>
LATKO_INLINE T least(T a, T b) {
  return b < a ? b : a;
}

template <class Functor, bool InTeams>
struct FromItem {
  Functor functor;
  std::int64_t first;

  LATKO_INLINE void operator()(int item) const {
    const auto index = static_cast<unsigned>(item);
    if constexpr (InTeams) {
      // The shuffle tells the compiler that the team has one number.
      functor(first + team_shuffle(index / kTeamSize, 0), static_cast<int>(index % kTeamSize));
    } else {
      functor(first + index);
    }
  }
};

template <int ResidentGroups, bool InTeams, class Functor>
void launch_on_gpu(KernelInfo kernel, std::int64_t count, const Functor& functor) {
  constexpr std::int64_t kMostPerLaunch = std::int64_t{1} << 25U;
  for (std::int64_t first = 0; first < count; first += kMostPerLaunch) {
    const auto piece = static_cast<int>(std::min(kMostPerLaunch, count - first));
    launch<ResidentGroups>(kernel, piece * (InTeams ? kGpuTeamSize : 1),
                           FromItem<Functor, InTeams>{functor, first});
    kernel.flops = kernel.bytes = 0;
  }
}

template <bool InTeams, class Functor>
void launch_on_host(const KernelInfo& kernel, std::int64_t count, const Functor& functor) {
  if (count <= 0) return;
  const LaunchRecord record(kernel);
  // With the usual group size, a thread takes 64 chunks.
  const std::int64_t chunks = std::int64_t{8192} / shape_for(kernel).group_size * host_threads();
  const auto chunk = static_cast<int>(std::clamp<std::int64_t>(count / chunks, 1, 1 << 16U));
  using Policy =
      Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::IndexType<std::int64_t>,
                          Kokkos::Schedule<Kokkos::Dynamic>>;
  Kokkos::parallel_for(kernel.label, Policy(0, count).set_chunk_size(chunk),
                       [&functor](std::int64_t item) {
                         if constexpr (InTeams) {
                           functor(item, 0);
                         } else {
                           functor(item);
                         }
                       });
  record.finish();
}

/// Calls `functor(item)` for every item below `count`.
template <bool InTeams = false, class Functor>
void launch_in(const Workspace& space, const KernelInfo& kernel, std::int64_t count,
               const Functor& functor) {
  if constexpr (kOnGpu) {
    if (space.is_gpu()) return launch_on_gpu<1, InTeams>(kernel, count, functor);
  }
  launch_on_host<InTeams>(kernel, count, functor);
}

/// Calls `functor(team, lane)` for every lane of each of `count` teams.
template <class Functor>
void launch_teams(const Workspace& space, const KernelInfo& kernel, std::int64_t count,
                  const Functor& functor) {
  launch_in<true>(space, kernel, count, functor);
}

}  // namespace latko::detail
