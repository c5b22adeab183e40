// Instructions that only one vendor has. Each function ends with its portable twin, which is all
// that a CPU, or a build with LATKO_KOKKOS_ONLY, compiles.
#pragma once

#include <cstdint>
#include <type_traits>

#include <latko/core/detail/device/tile.hpp>
#include <latko/core/device/lanes.hpp>

namespace latko::detail {

template <class Word>
LATKO_INLINE int count_bits(Word word) {
#if defined(LATKO_CUDA_INTRINSICS)
  return sizeof(Word) == 4 ? __popc(word) : __popcll(word);
#elif defined(LATKO_KOKKOS_ONLY)
  // The sums of 2, 4 and 8 bits side by side. The product adds up the bytes.
  std::uint64_t sums = word - (word >> 1U & 0x5555555555555555U);
  sums = (sums & 0x3333333333333333U) + (sums >> 2U & 0x3333333333333333U);
  sums = (sums + (sums >> 4U)) & 0x0F0F0F0F0F0F0F0FU;
  return static_cast<int>(sums * 0x0101010101010101U >> 56U);
#else
  return __builtin_popcountll(word);
#endif
}

/// The position of the lowest set bit.
template <class Word>
LATKO_INLINE int lowest_bit(Word word) {
#if defined(LATKO_CUDA_INTRINSICS)
  return (sizeof(Word) == 4 ? __ffs(word) : __ffsll(word)) - 1;
#elif defined(LATKO_KOKKOS_ONLY)
  return count_bits<Word>(~word & (word - 1));
#else
  return __builtin_ctzll(word);
#endif
}

/// The low or the high half of a word, below the high half of `top`, whose low half is zero.
template <class Bits>
LATKO_INLINE Bits half_of(const Bits& word, bool high, std::uint32_t top) {
#if defined(LATKO_CUDA_INTRINSICS)
  return __byte_perm(word, top, high ? 0x7632 : 0x7610);
#else
  return (high ? word >> 16U : word & 0xFFFFU) | top;
#endif
}

/// The word made of the low halves of two others.
template <class Bits>
LATKO_INLINE Bits low_halves(const Bits& low, const Bits& high) {
#if defined(LATKO_CUDA_INTRINSICS)
  return __byte_perm(low, high, 0x5410);
#else
  return (low & 0xFFFFU) | high << 16U;
#endif
}

/// Loads a pack that is not needed again, and so should not push others out of cache.
template <class P>
LATKO_INLINE P load_once(const P* source) {
#if defined(LATKO_CUDA_INTRINSICS)
  if constexpr (sizeof(P) >= sizeof(int2)) {
    using Bits = std::conditional_t<sizeof(P) == sizeof(int4), int4, int2>;
    const Bits bits = __ldcs(reinterpret_cast<const Bits*>(source));
    P pack;
    memcpy(&pack, &bits, sizeof pack);
    return pack;
  }
#endif
  return *source;
}

/// Loads what the kernel never writes. A GPU must be told that a pointer from another lane is to
/// global memory.
template <class V, class Real>
LATKO_INLINE V load_global(const Real* source) {
#if defined(LATKO_CUDA_INTRINSICS)
  return __ldg(source);
#elif defined(LATKO_HIP_INTRINSICS)
  return *(const __attribute__((address_space(1))) Real*)source;
#else
  return load_lanes<V>(source);
#endif
}

/// A GPU is faster without it.
LATKO_INLINE void prefetch_on_cpu([[maybe_unused]] const void* address) {
#if !defined(LATKO_GPU_CODE)
  __builtin_prefetch(address);
#endif
}

/// Has a GPU bring so many bytes from `start()` on into its L2 cache. A whole team calls it.
template <class Start>
LATKO_INLINE void prefetch_on_gpu([[maybe_unused]] const Start& start, [[maybe_unused]] int bytes) {
#if defined(LATKO_CUDA_INTRINSICS) && __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12000
  if ((threadIdx.x & (kTileCells - 1)) == 0) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start()), "r"(bytes)
                 : "memory");
  }
#endif
}

/// Makes AMD's compiler compute a number at this point. It would otherwise put a stencil's
/// arithmetic after all of its loads, and spill what they brought.
template <class V>
LATKO_INLINE void compute_here([[maybe_unused]] V& number) {
#if defined(LATKO_HIP_INTRINSICS)
  asm volatile("" : "+v"(number));
#endif
}

/// 1 / x, to within a rounding or two, without the branches of a GPU's exact division.
template <class V>
LATKO_INLINE V quick_reciprocal(const V& x) {
#if defined(LATKO_CUDA_INTRINSICS)
  V estimate;
  if constexpr (std::is_same_v<V, float>) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
  } else {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
    const V error = fma(-x, estimate, 1.0);
    estimate = fma(estimate, fma(error, error, error), estimate);
  }
  return estimate;
#else
  return 1 / x;
#endif
}

}  // namespace latko::detail
