// Instructions for products of dense blocks that only one vendor has.
#pragma once

#include <type_traits>

#include <latko/core/detail/device/intrinsics.hpp>

namespace latko::detail {

#if defined(LATKO_CUDA_INTRINSICS) && __CUDA_ARCH__ >= 800
inline constexpr bool kHasDoubleMatrixUnit = true;
/// Whether it is as fast as arithmetic in single precision. Graphics cards have a slow one.
inline constexpr bool kHasFastDoubleMatrixUnit = __CUDA_ARCH__ % 100 == 0 && __CUDA_ARCH__ <= 1000;
#else
inline constexpr bool kHasDoubleMatrixUnit = false;
inline constexpr bool kHasFastDoubleMatrixUnit = false;
#endif

/// C += A B for an 8 × 4 and a 4 × 8 matrix, which a team shares. Its twin is in `Fragment`.
template <class Real>
LATKO_INLINE void matrix_multiply_add([[maybe_unused]] Real (&c)[2], [[maybe_unused]] Real a,
                                      [[maybe_unused]] Real b) {
  static_assert(std::is_same_v<Real, std::conditional_t<kHasDoubleMatrixUnit, double, void>>);
#if defined(LATKO_CUDA_INTRINSICS)
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+d"(c[0]), "+d"(c[1])
      : "d"(a), "d"(b));
#endif
}

/// The same for two A and C with one B, which Hopper does in the time of one.
template <class Real>
LATKO_INLINE void matrix_multiply_add(Real (&upper_c)[2], Real (&lower_c)[2], Real upper_a,
                                      Real lower_a, Real b) {
#if defined(LATKO_CUDA_INTRINSICS) && __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
      "{%0, %1, %2, %3};"
      : "+d"(upper_c[0]), "+d"(upper_c[1]), "+d"(lower_c[0]), "+d"(lower_c[1])
      : "d"(upper_a), "d"(lower_a), "d"(b));
#else
  matrix_multiply_add(upper_c, upper_a, b);
  matrix_multiply_add(lower_c, lower_a, b);
#endif
}

/// As `load_global`, and has a GPU bring the 256 bytes around the number into its L2 cache.
template <class Real>
LATKO_INLINE Real load_with_neighbors(const Real* source) {
#if defined(LATKO_CUDA_INTRINSICS) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<Real, double>) {
    double value;
    asm volatile("ld.global.nc.L2::256B.f64 %0, [%1];" : "=d"(value) : "l"(source));
    return value;
  }
#endif
  return load_global<Real>(source);
}

/// Stores the first `count` lanes, which are fewer than all.
template <class V>
LATKO_INLINE void store_first_lanes(ScalarOf<V>* target, const V& v, int count) {
#if defined(__AVX512F__) && !defined(__CUDACC__) && !defined(__HIP__)
  const unsigned mask = (1U << count) - 1;
  if constexpr (std::is_same_v<V, Simd<double, 8>>)
    return __builtin_ia32_storeupd512_mask(target, v, mask);
  if constexpr (std::is_same_v<V, Simd<float, 16>>)
    return __builtin_ia32_storeups512_mask(target, v, mask);
#endif
  LATKO_UNROLL
  for (int i = 0; i < kWidthOf<V> - 1; ++i) {
    if (i < count) target[i] = lane_of(v, i);
  }
}

}  // namespace latko::detail
