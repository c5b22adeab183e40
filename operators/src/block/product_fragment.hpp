// The least piece of a matrix product that a team does at once.
#pragma once

#include <latko/core/detail/block/team.hpp>
#include <latko/core/device/lanes.hpp>

namespace latko::detail {

/// On a CPU it is a vector's worth of one column of C. On a GPU it is 8 × 8, of which each of 32
/// lanes holds two neighbours in a row, or each of 64 one. The first is the layout of NVIDIA's FP64
/// matrix unit, which also takes four steps of the inner index at once.
template <class Real>
struct Fragment {
  using V = Lanes<Real>;

  static constexpr bool kHasMatrixUnit = kHasDoubleMatrixUnit && std::is_same_v<Real, double>;

  static constexpr int kRows = kInGpuCode ? 8 : kWidthOf<V>;
  static constexpr int kColumns = kInGpuCode ? 8 : 1;
  static constexpr int kDepth = kHasMatrixUnit ? 4 : 1;
  static constexpr int kSums = kInGpuCode ? 64 / kTeamSize : 1;  ///< columns of C that a lane holds
  static constexpr int kFactors = kHasMatrixUnit ? 1 : kSums;    ///< columns of B that it loads

  static constexpr int kLanesInRow = kColumns / kSums;

  // A lane's place: the row in A and C, the inner index in A and B, the columns in C and in B.
  LATKO_INLINE static int row(int lane) { return lane / kLanesInRow; }
  LATKO_INLINE static int inner(int lane) { return kHasMatrixUnit ? lane % 4 : 0; }
  LATKO_INLINE static int sum_column(int lane, int i) { return lane % kLanesInRow * kSums + i; }
  LATKO_INLINE static int factor_column(int lane, int i) {
    return kHasMatrixUnit ? lane / 4 : sum_column(lane, i);
  }

  LATKO_INLINE static void multiply_add(V (&c)[kSums], const V& a, const Real (&b)[kFactors]) {
    if constexpr (kHasMatrixUnit) {
      matrix_multiply_add(c, a, b[0]);
    } else {
      LATKO_UNROLL
      for (int i = 0; i < kSums; ++i) c[i] += a * b[i];
    }
  }

  /// Loads reals of i × z, from a column of complex numbers z. The first may be an imaginary part.
  LATKO_INLINE static V load_times_i(const Real* source, [[maybe_unused]] bool is_imaginary) {
    if constexpr (kWidthOf<V> == 1) {
      const Real partner = load_global<Real>(source + (is_imaginary ? -1 : 1));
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
