// Kernels that give each piece of work to a team: 32 adjacent threads on a GPU, and one thread on a
// CPU. In a GPU build they can run in either place.
#pragma once

#include <cstdint>

#include <latko/core/detail/block/workspace.hpp>
#include <latko/core/launch.hpp>

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define LATKO_GPU_CODE
#endif

namespace latko::detail {

inline constexpr int kGpuTeamSize = 32;

/// These two hold for the code being compiled, so only kernels may use them.
#if defined(LATKO_GPU_CODE)
inline constexpr bool kInGpuCode = true;
#else
inline constexpr bool kInGpuCode = false;
#endif
inline constexpr int kTeamSize = kInGpuCode ? kGpuTeamSize : 1;

// All members of a team must call each of the functions named team_.

/// Bit l is the `vote` of member l.
LATKO_INLINE std::uint32_t team_ballot(bool vote) {
#if defined(__CUDA_ARCH__)
  return __ballot_sync(~0U, vote);
#elif defined(LATKO_GPU_CODE)
  return static_cast<std::uint32_t>(__ballot(vote) >> (__lane_id() & kGpuTeamSize));
#else
  return vote ? 1 : 0;
#endif
}

/// The value of one member.
template <class T>
LATKO_INLINE T team_take(T value, [[maybe_unused]] int member) {
#if defined(__CUDA_ARCH__)
  return __shfl_sync(~0U, value, member);
#elif defined(LATKO_GPU_CODE)
  return __shfl(value, member, kTeamSize);
#else
  return value;
#endif
}

template <class T>
LATKO_INLINE const T* team_take(const T* pointer, [[maybe_unused]] int member) {
#if defined(LATKO_GPU_CODE)
  pointer =
      reinterpret_cast<const T*>(team_take(reinterpret_cast<unsigned long long>(pointer), member));
#endif
  return pointer;
}

/// Folds the members' values in a fixed tree, and gives all the result.
template <class T, class Fold>
LATKO_INLINE T team_fold(T value, int member, const Fold& fold) {
  for (int distance = kTeamSize / 2; distance > 0; distance /= 2)
    value = fold(value, team_take(value, member ^ distance));
  return value;
}

template <class T>
LATKO_INLINE T team_sum(T value, int member) {
  return team_fold(value, member, [](T a, T b) { return a + b; });
}

/// Makes what the members have written visible to each other.
LATKO_INLINE void team_barrier() {
#if defined(__CUDA_ARCH__)
  __syncwarp();
#elif defined(LATKO_GPU_CODE)
  __threadfence();
#endif
}

template <class Word>
LATKO_INLINE int count_bits(Word word) {
#if defined(__CUDA_ARCH__)
  return sizeof(Word) == 4 ? __popc(word) : __popcll(word);
#else
  return __builtin_popcountll(word);
#endif
}

/// The position of the lowest set bit.
template <class Word>
LATKO_INLINE int lowest_bit(Word word) {
#if defined(__CUDA_ARCH__)
  return (sizeof(Word) == 4 ? __ffs(word) : __ffsll(word)) - 1;
#else
  return __builtin_ctzll(word);
#endif
}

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
      functor(first + team_take(index / kTeamSize, 0), static_cast<int>(index % kTeamSize));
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

/// Calls `functor(team, member)` for every member of each of `count` teams.
template <class Functor>
void launch_teams(const Workspace& space, const KernelInfo& kernel, std::int64_t count,
                  const Functor& functor) {
  launch_in<true>(space, kernel, count, functor);
}

}  // namespace latko::detail
