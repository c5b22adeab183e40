// The least piece of a matrix product that a team does at once.
#pragma once

#include <latko/core/detail/block/team.hpp>
#include <latko/core/detail/device/dense_intrinsics.hpp>

namespace latko::detail {

/// On a CPU it is a vector's worth of one column of C. On a GPU it is 8 × 8, of which each of 32
/// lanes holds two neighbours in a row, or each of 64 one. The first is the layout of NVIDIA's FP64
/// matrix unit, which also takes four steps of the inner index at once. It serves single precision
/// too.
template <class Real>
struct Fragment {
  using V = Lanes<Real>;

  static constexpr bool kHasMatrixUnit =
      std::is_same_v<Real, double> ? kHasDoubleMatrixUnit : kHasFastDoubleMatrixUnit;
  using Sum = std::conditional_t<kHasMatrixUnit, double, V>;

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

  /// For the fragments of one column of a tile.
  template <int Rows>
  LATKO_INLINE static void multiply_add(Sum (&c)[Rows][kSums], const V (&a)[Rows],
                                        const Real (&b)[kFactors]) {
    if constexpr (kHasMatrixUnit) {
      LATKO_UNROLL
      for (int i = 1; i < Rows; i += 2)
        matrix_multiply_add<Sum>(c[i - 1], c[i], a[i - 1], a[i], b[0]);
      if constexpr (Rows % 2 == 1) matrix_multiply_add<Sum>(c[Rows - 1], a[Rows - 1], b[0]);
    } else {
      LATKO_UNROLL
      for (int i = 0; i < Rows * kSums; ++i) c[i / kSums][i % kSums] += a[i / kSums] * b[i % kSums];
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
    } else if (!adds) {
      store_first_lanes(target, value, count);
    } else {
      // The lanes beyond may be another thread's, so they are not even read.
      for (int i = 0; i < count; ++i) target[i] += value[i];
    }
  }
};

}  // namespace latko::detail
