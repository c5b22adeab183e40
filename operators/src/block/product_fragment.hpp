// The least piece of a matrix product that a team does at once.
#pragma once

#include <latko/core/detail/block/team.hpp>
#include <latko/core/device/lanes.hpp>

namespace latko::detail {

/// On a CPU only: a GPU is faster without it.
LATKO_INLINE void prefetch([[maybe_unused]] const void* address) {
#if !defined(LATKO_GPU_CODE)
  __builtin_prefetch(address);
#endif
}

/// On a CPU it is a vector's worth of one column of C. On a GPU it is 8 × 8, of which a lane
/// holds two neighbours in a row; that is the layout of NVIDIA's FP64 matrix unit, which also takes
/// four steps of the inner index at once.
template <class Real>
struct Fragment {
  using V = Lanes<Real>;

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  static constexpr bool kHasMatrixUnit = std::is_same_v<Real, double>;
#else
  static constexpr bool kHasMatrixUnit = false;
#endif

  static constexpr int kRows = kInGpuCode ? 8 : kWidthOf<V>;
  static constexpr int kColumns = kInGpuCode ? 8 : 1;
  static constexpr int kDepth = kHasMatrixUnit ? 4 : 1;
  static constexpr int kSums = kInGpuCode ? 2 : 1;             ///< columns of C that a lane holds
  static constexpr int kFactors = kHasMatrixUnit ? 1 : kSums;  ///< columns of B that it loads

  // A lane's place: the row in A and C, the inner index in A and B, the columns in C and in B.
  LATKO_INLINE static int row(int lane) { return lane / 4; }
  LATKO_INLINE static int inner(int lane) { return kHasMatrixUnit ? lane % 4 : 0; }
  LATKO_INLINE static int sum_column(int lane, int i) { return lane % 4 * 2 + i; }
  LATKO_INLINE static int factor_column(int lane, int i) {
    return kHasMatrixUnit ? lane / 4 : sum_column(lane, i);
  }

  LATKO_INLINE static void multiply_add(V (&c)[kSums], const V& a, const Real (&b)[kFactors]) {
    if constexpr (kHasMatrixUnit) {
#if defined(__CUDA_ARCH__)
      asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
          : "+d"(c[0]), "+d"(c[1])
          : "d"(a), "d"(b[0]));
#endif
    } else {
      LATKO_UNROLL
      for (int i = 0; i < kSums; ++i) c[i] += a * b[i];
    }
  }

  /// A GPU must be told that a pointer from another lane is to global memory.
  template <class To>
  LATKO_INLINE static To load(const Real* source) {
#if defined(__CUDA_ARCH__)
    return __ldg(source);
#elif defined(LATKO_GPU_CODE)
    return *(const __attribute__((address_space(1))) Real*)source;
#else
    return load_lanes<To>(source);
#endif
  }

  /// Loads reals of i × z, from a column of complex numbers z. The first may be an imaginary part.
  LATKO_INLINE static V load_times_i(const Real* source, [[maybe_unused]] bool is_imaginary) {
    if constexpr (kWidthOf<V> == 1) {
      const Real partner = load<Real>(source + (is_imaginary ? -1 : 1));
      return is_imaginary ? partner : -partner;
    } else {
      LaneIndices<V> partner{};
      V sign{};
      LATKO_UNROLL
      for (int i = 0; i < kWidthOf<V>; ++i) {
        partner[i] = i ^ 1;
        sign[i] = i % 2 == 0 ? -1 : 1;
      }
      return sign * shuffle(load_lanes<V>(source), partner);
    }
  }

  /// Writes, or adds, the first `count` lanes.
  LATKO_INLINE static void put(Real* target, const V& value, int count, bool adds) {
    if constexpr (kWidthOf<V> == 1) {
      if (count > 0) *target = adds ? *target + value : value;
    } else if (count >= kWidthOf<V>) {
      store_lanes(target, adds ? load_lanes<V>(target) + value : value);
    } else {
      LATKO_UNROLL
      for (int i = 0; i < kWidthOf<V> - 1; ++i) {
        if (i < count) target[i] = adds ? target[i] + value[i] : value[i];
      }
    }
  }
};

}  // namespace latko::detail
