// A tile of a block of C, which a team keeps in registers while it runs through the block's
// products. It loads the factors straight into fragments: the caches do what staging would. Rows
// and columns past a block's edge are computed from whatever lies there, and not stored, so every
// shape takes this one code.
//
// A complex product is a real one of twice the rows and depth. B is that already, as it is stored,
// and each column z of A stands for the two columns z and i z.
#pragma once

#include <latko/core/detail/block/block_values.hpp>

#include "product_fragment.hpp"
#include "product_search.hpp"

namespace latko::detail {

template <class T>
using RealOf = std::conditional_t<kIsComplex<T>, double, T>;

template <class T>
inline constexpr int kPartsOf = kIsComplex<T> ? 2 : 1;

struct TilePlace {
  int lane;
  int rows;  ///< of the block, in reals
  int columns;
  int first_row;
  int first_column;
};

/// It has `Rows` × `Columns` fragments. A GPU thread starts the loads of `Steps` steps at once.
/// The inner indices of a matrix unit are shared among `AtOnce` products.
template <class T, int Rows, int Columns, int Steps, int AtOnce, bool ReadsAhead>
class Tile {
  using Real = RealOf<T>;
  using F = Fragment<Real>;
  using V = typename F::V;
  static constexpr int kParts = kPartsOf<T>;
  static constexpr int kDepth = F::kDepth / AtOnce;
  static constexpr int kStride = Steps * kDepth;
  // A CPU has no registers to spare for columns of B that are not yet needed.
  static constexpr int kColumnsAtOnce = kInGpuCode ? Columns : 1;
  using Pointers = const Real* [Columns][F::kFactors];

 public:
  LATKO_INLINE explicit Tile(const TilePlace& at) : at_(at) {
    if (!kInGpuCode) at_.lane = 0;
  }

  LATKO_INLINE bool is_empty() const { return is_empty_; }

  /// Adds a product.
  LATKO_INLINE void operator()(const Product<T>& product) {
    is_empty_ = false;
    const int depth = kParts * product.depth;
    const int inner = own_inner();
    const Real* a = reals(product.left) + static_cast<unsigned>(at_.first_row + F::row(at_.lane) +
                                                                inner / kParts * at_.rows);
    Pointers b;
    LATKO_UNROLL
    for (int j = 0; j < Columns; ++j) {
      LATKO_UNROLL
      for (int f = 0; f < F::kFactors; ++f) {
        int column = at_.first_column + j * F::kColumns + F::factor_column(at_.lane, f);
        if (F::kColumns > 1 && j == Columns - 1) column = least(column, at_.columns - 1);
        b[j][f] = reals(product.right) + static_cast<unsigned>(column * depth + inner);
      }
    }
    add_all_steps(a, b, depth);
  }

  LATKO_INLINE void put(Real* block, Real factor, bool adds) const {
    LATKO_UNROLL
    for (int j = 0; j < Columns * F::kSums; ++j) {
      const int column =
          at_.first_column + j / F::kSums * F::kColumns + F::sum_column(at_.lane, j % F::kSums);
      const bool is_inside = F::kColumns == 1 || j / F::kSums < Columns - 1 || column < at_.columns;
      LATKO_UNROLL
      for (int i = 0; i < Rows; ++i) {
        const int row = at_.first_row + i * F::kRows + F::row(at_.lane);
        if (is_inside)
          F::put(block + static_cast<unsigned>(column * at_.rows + row),
                 static_cast<V>(factor * sums_[j / F::kSums][i][j % F::kSums]),
                 i < Rows - 1 ? F::kRows : at_.rows - row, adds);
      }
    }
  }

 private:
  LATKO_INLINE static const Real* reals(const T* values) {
    return reinterpret_cast<const Real*>(values);
  }

  LATKO_INLINE int own_inner() const { return F::inner(at_.lane) / AtOnce; }

  /// `rest` is the depth that is left from this lane's inner index on.
  LATKO_INLINE static bool has_step(int step, int rest) {
    return !kInGpuCode || step * kDepth < rest;
  }

  LATKO_INLINE V load_left(const Real* a, int step, int i) const {
    const int k = step * kDepth;
    const Real* source = a + static_cast<unsigned>(k / kParts * at_.rows) + i * F::kRows;
    if (!kIsComplex<T> || (k + own_inner()) % 2 == 0) return load_global<V>(source);
    return F::load_times_i(source, (at_.first_row + i * F::kRows + F::row(at_.lane)) % 2 == 1);
  }

  /// A step takes only a few numbers from each column of B, which memory is slow to deliver.
  LATKO_INLINE static Real load_right(const Real* source) {
    return ReadsAhead ? load_with_neighbors(source) : load_global<Real>(source);
  }

  LATKO_INLINE void add_steps(const Real* a, const Pointers& b, int rest) {
    V left[Steps][Rows];
    LATKO_UNROLL
    for (int n = 0; n < Steps * Rows; ++n)
      left[n / Rows][n % Rows] = has_step(n / Rows, rest) ? load_left(a, n / Rows, n % Rows) : V{};
    LATKO_UNROLL
    for (int first = 0; first < Columns; first += kColumnsAtOnce) {
      Real right[Steps * kColumnsAtOnce][F::kFactors];
      LATKO_UNROLL
      for (int n = 0; n < Steps * kColumnsAtOnce * F::kFactors; ++n) {
        const int step = n / F::kFactors / kColumnsAtOnce;
        const Real* column = b[first + n / F::kFactors % kColumnsAtOnce][n % F::kFactors];
        right[n / F::kFactors][n % F::kFactors] =
            has_step(step, rest) ? load_right(column + step * kDepth) : 0;
      }
      LATKO_UNROLL
      for (int n = 0; n < Steps * kColumnsAtOnce; ++n)
        F::multiply_add(sums_[first + n % kColumnsAtOnce], left[n / kColumnsAtOnce], right[n]);
    }
  }

  LATKO_INLINE void add_all_steps(const Real* a, Pointers& b, int depth) {
    // The columns of B that the next tile takes.
    const Real* ahead = b[0][0] + Columns * depth;
    LATKO_UNROLL_BY(1)
    for (int rest = depth; AtOnce > 1 ? team_ballot(rest > 0, Lane(at_.lane)) != 0 : rest > 0;
         rest -= kStride) {
      add_steps(a, b, rest - own_inner());
      prefetch_on_cpu(ahead);
      ahead += Columns * kStride;
      a += static_cast<unsigned>(kStride / kParts * at_.rows);
      LATKO_UNROLL
      for (int j = 0; j < Columns; ++j) {
        LATKO_UNROLL
        for (int f = 0; f < F::kFactors; ++f) b[j][f] += kStride;
      }
    }
  }

  typename F::Sum sums_[Columns][Rows][F::kSums] = {};
  TilePlace at_;
  bool is_empty_ = true;
};

}  // namespace latko::detail
