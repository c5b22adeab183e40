// Starts a functor through Kokkos's policies.
#pragma once

#include <algorithm>

#include <latko/core/detail/device/lane.hpp>

namespace latko::detail {

/// Calls `functor(item)` for each item. A CPU's threads take them in chunks of up to `most_chunk`.
template <int MostThreads, int ResidentGroups, class Functor>
void start_range(const char* label, int items, [[maybe_unused]] int most_chunk,
                 const Functor& functor) {
  if constexpr (kOnGpu) {
    using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<int>,
                                       Kokkos::LaunchBounds<MostThreads, ResidentGroups>>;
    Kokkos::parallel_for(label, light_weight(Policy(kernel_space(), 0, items)), functor);
  } else {
    // Few items must still reach every thread.
    const int chunk = std::clamp(items / (8 * host_threads()), 1, most_chunk);
    using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<int>>;
    Kokkos::parallel_for(label, Policy(kernel_space(), 0, items).set_chunk_size(chunk), functor);
  }
}

template <class Functor>
struct GroupOnKokkosTeam {
  Functor functor;
  GpuGroup group;

  LATKO_INLINE void operator()(const TeamMember& member) const {
    const int thread = member.team_rank();
    void* memory = member.team_scratch(0).get_shmem_aligned(GroupScratch::bytes(group), kPackBytes);
    GroupScratch scratch(&member, memory, group.shared_bytes, thread);
    functor(member.league_rank() * group.threads + thread, Lane(thread % kTileCells, &scratch));
  }
};

/// Calls `functor(item, lane)` for items that fill whole groups. Each is a team of Kokkos's.
template <int MostThreads, int ResidentGroups, class Functor>
void start_kokkos_teams(const char* label, int items, const GpuGroup& group,
                        const Functor& functor) {
  // The registers of a thread stay capped as they are for the largest group.
  using Policy =
      Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<MostThreads, ResidentGroups>>;
  Policy policy(kernel_space(), items / group.threads, group.threads);
  policy.set_scratch_size(0, Kokkos::PerTeam(GroupScratch::bytes(group) + kPackBytes));
  Kokkos::parallel_for(label, light_weight(policy), GroupOnKokkosTeam<Functor>{functor, group});
}

/// A functor of an item and a lane, without its type.
struct LaneBody {
  const void* functor;
  void (*call)(const void* functor, int item, Lane lane);

  template <class Functor>
  static LaneBody of(const Functor& typed) {
    return {&typed, [](const void* self, int item, Lane lane) {
              (*static_cast<const Functor*>(self))(item, lane);
            }};
  }

  void operator()(int item, Lane lane) const { call(functor, item, lane); }
};

/// The same on a CPU that imitates a GPU. If it has fewer threads than a group, each of them runs
/// a whole group as fibers. Those throw an Error if they do not all reach the same barriers.
void start_imitated_groups(const char* label, int items, const GpuGroup& group,
                           const LaneBody& body);

}  // namespace latko::detail
