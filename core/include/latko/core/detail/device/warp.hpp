// What the threads of a team do together. A team is 32 adjacent threads on a GPU, its lanes, and
// one thread on a CPU.
#pragma once

#include <cstdint>

#include <latko/core/device/macros.hpp>

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define LATKO_GPU_CODE
#endif

namespace latko::detail {

inline constexpr int kGpuTeamSize = 32;

/// On a GPU this many lattice sites are stored together, and are worked on by one team.
inline constexpr int kTileCells = kOnGpu ? kGpuTeamSize : 1;

/// The widest load of a GPU thread.
inline constexpr int kPackBytes = 16;

template <class T, int N>
struct alignas(N * sizeof(T)) Pack {
  T values[N];
};

/// These two hold for the code being compiled, so only kernels may use them.
#if defined(LATKO_GPU_CODE)
inline constexpr bool kInGpuCode = true;
#else
inline constexpr bool kInGpuCode = false;
#endif
inline constexpr int kTeamSize = kInGpuCode ? kGpuTeamSize : 1;

// All lanes of a team must call each of the functions named team_.

/// Bit l is the `vote` of lane l.
LATKO_INLINE std::uint32_t team_ballot(bool vote) {
#if defined(__CUDA_ARCH__)
  return __ballot_sync(~0U, vote);
#elif defined(LATKO_GPU_CODE)
  return static_cast<std::uint32_t>(__ballot(vote) >> (__lane_id() & kGpuTeamSize));
#else
  return vote ? 1 : 0;
#endif
}

/// The value of one lane.
template <class T>
LATKO_INLINE T team_shuffle(T value, [[maybe_unused]] int lane) {
#if defined(__CUDA_ARCH__)
  return __shfl_sync(~0U, value, lane);
#elif defined(LATKO_GPU_CODE)
  return __shfl(value, lane, kTeamSize);
#else
  return value;
#endif
}

template <class T>
LATKO_INLINE const T* team_shuffle(const T* pointer, [[maybe_unused]] int lane) {
#if defined(LATKO_GPU_CODE)
  pointer =
      reinterpret_cast<const T*>(team_shuffle(reinterpret_cast<unsigned long long>(pointer), lane));
#endif
  return pointer;
}

/// Combines the lanes' values in a fixed tree, and gives all the result.
template <class T, class Combine>
LATKO_INLINE T team_reduce(T value, int lane, const Combine& combine) {
  for (int distance = kTeamSize / 2; distance > 0; distance /= 2)
    value = combine(value, team_shuffle(value, lane ^ distance));
  return value;
}

template <class T>
LATKO_INLINE T team_sum(T value, int lane) {
  return team_reduce(value, lane, [](T a, T b) { return a + b; });
}

/// Makes what the lanes have written visible to each other.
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

/// The sum over the threads of a tile, all of which must call it.
LATKO_INLINE double sum_over_tile(double value) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  LATKO_UNROLL
  for (int distance = kTileCells / 2; distance > 0; distance /= 2) {
#if defined(__CUDA_ARCH__)
    value += __shfl_xor_sync(~0U, value, distance);
#else
    value += __shfl_xor(value, distance, kTileCells);
#endif
  }
#endif
  return value;
}

}  // namespace latko::detail
