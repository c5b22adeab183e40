// What the threads of a team do together. A team is as many adjacent threads of a GPU as a tile has
// cells, its lanes, and one thread on a CPU. All lanes must call each function named team_.
//
// CUDA and HIP have instructions for this. Their twins pass values through Kokkos's team scratch.
#pragma once

#include <cstdint>
#include <type_traits>

#include <latko/core/detail/device/kokkos_compat.hpp>
#include <latko/core/detail/device/tile.hpp>

namespace latko::detail {

using TeamMember = Kokkos::TeamPolicy<ExecutionSpace>::member_type;

/// The threads that start together and share memory, which are one or more whole teams.
struct GpuGroup {
  int threads;
  int shared_bytes = 0;
};

/// Lets the other lanes of a group run up to their next barrier, where they are fibers.
void yield_to_lanes();

/// A thread's view of its group's scratch memory: the kernel's shared bytes, and then two words for
/// each thread. A lane writes its two in turn, so that one barrier for each value is enough.
struct GroupScratch {
  const TeamMember* member;  // null for a fiber
  void* shared;
  std::uint64_t* words;  // of this team
  int turn = 0;

  LATKO_INLINE static int bytes(const GpuGroup& group) {
    return group.shared_bytes + 2 * group.threads * static_cast<int>(sizeof(std::uint64_t));
  }

  LATKO_INLINE GroupScratch(const TeamMember* team, void* memory, int shared_bytes, int thread)
      : member(team),
        shared(memory),
        words(reinterpret_cast<std::uint64_t*>(static_cast<char*>(memory) + shared_bytes) +
              std::ptrdiff_t{thread / kTileCells} * 2 * kTileCells) {}

  LATKO_INLINE void barrier() const {
    if constexpr (kImitatesGpu) {
      if (member == nullptr) return yield_to_lanes();
    }
    member->team_barrier();
  }

  /// Returns the words of all lanes.
  LATKO_INLINE const std::uint64_t* post(int lane, std::uint64_t word) {
    turn ^= kTileCells;
    words[turn + lane] = word;
    barrier();
    return words + turn;
  }
};

/// A thread's number within its team.
class Lane {
 public:
  LATKO_INLINE explicit Lane(int index, GroupScratch* scratch = nullptr)
      : index_(index), scratch_(scratch) {}

  LATKO_INLINE operator int() const { return index_; }
  /// For the twins.
  LATKO_INLINE GroupScratch& scratch() const { return *scratch_; }

 private:
  int index_;
  GroupScratch* scratch_;
};

using LaneMask = std::conditional_t<(kTileCells > 32), std::uint64_t, std::uint32_t>;

/// Bit l is the `vote` of lane l.
LATKO_INLINE LaneMask team_ballot(bool vote, [[maybe_unused]] Lane lane) {
#if defined(LATKO_CUDA_INTRINSICS)
  return __ballot_sync(~0U, vote);
#elif defined(LATKO_HIP_INTRINSICS)
  // A wavefront may hold two teams.
  return static_cast<LaneMask>(__ballot(vote) >> (__lane_id() & ~(kTileCells - 1U)));
#else
  LaneMask votes = vote ? 1 : 0;
  if constexpr (kTeamSize > 1) {
    const std::uint64_t* words = lane.scratch().post(lane, votes << lane);
    votes = 0;
    for (int other = 0; other < kTeamSize; ++other) votes |= static_cast<LaneMask>(words[other]);
  }
  return votes;
#endif
}

/// The value of lane `source`.
template <class T>
LATKO_INLINE T team_shuffle(T value, [[maybe_unused]] int source, [[maybe_unused]] Lane lane) {
#if defined(LATKO_CUDA_INTRINSICS)
  return __shfl_sync(~0U, value, source);
#elif defined(LATKO_HIP_INTRINSICS)
  return __shfl(value, source, kTeamSize);
#else
  if constexpr (kTeamSize > 1) {
    static_assert(sizeof(T) <= sizeof(std::uint64_t));
    std::uint64_t word = 0;
    __builtin_memcpy(&word, &value, sizeof value);
    word = lane.scratch().post(lane, word)[source & (kTeamSize - 1)];
    __builtin_memcpy(&value, &word, sizeof value);
  }
  return value;
#endif
}

template <class T>
LATKO_INLINE const T* team_shuffle(const T* pointer, [[maybe_unused]] int source,
                                   [[maybe_unused]] Lane lane) {
  if constexpr (kTeamSize > 1) {
    const auto address = reinterpret_cast<unsigned long long>(pointer);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a shuffle takes only numbers.
    pointer = reinterpret_cast<const T*>(team_shuffle(address, source, lane));
  }
  return pointer;
}

/// The value of lane `lane ^ distance`.
template <class T>
LATKO_INLINE T team_swap(T value, int distance, [[maybe_unused]] Lane lane) {
#if defined(LATKO_CUDA_INTRINSICS)
  return __shfl_xor_sync(~0U, value, distance);
#elif defined(LATKO_HIP_INTRINSICS)
  return __shfl_xor(value, distance, kTeamSize);
#else
  return team_shuffle(value, lane ^ distance, lane);
#endif
}

/// Combines the lanes' values in a fixed tree, and gives all the result.
template <class T, class Combine>
LATKO_INLINE T team_reduce(T value, Lane lane, const Combine& combine) {
  LATKO_UNROLL
  for (int distance = kTeamSize / 2; distance > 0; distance /= 2)
    value = combine(value, team_swap(value, distance, lane));
  return value;
}

template <class T>
LATKO_INLINE T team_sum(T value, Lane lane) {
  return team_reduce(value, lane, [](T a, T b) { return a + b; });
}

/// Makes what the lanes have written visible to each other.
LATKO_INLINE void team_barrier([[maybe_unused]] Lane lane) {
#if defined(LATKO_CUDA_INTRINSICS)
  __syncwarp();
#elif defined(LATKO_HIP_INTRINSICS)
  __threadfence();
#else
  if constexpr (kTeamSize > 1) lane.scratch().barrier();
#endif
}

/// The same for all threads of a group. Its teams must also call each team_ function together.
LATKO_INLINE void group_barrier([[maybe_unused]] Lane lane) {
#if defined(LATKO_CUDA_INTRINSICS) || defined(LATKO_HIP_INTRINSICS)
  __syncthreads();
#else
  team_barrier(lane);
#endif
}

/// The group's `shared_bytes`, aligned for packs.
LATKO_INLINE void* group_memory([[maybe_unused]] Lane lane) {
#if defined(LATKO_CUDA_INTRINSICS) || defined(LATKO_HIP_INTRINSICS)
  extern __shared__ Pack<char, kPackBytes> dynamic_shared_memory[];
  return dynamic_shared_memory;
#else
  return lane.scratch().shared;
#endif
}

}  // namespace latko::detail
