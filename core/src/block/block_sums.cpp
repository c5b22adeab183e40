#include <latko/core/detail/block/block_sums.hpp>

#include <latko/core/detail/block/placed_blocks.hpp>
#include <latko/core/detail/block/team.hpp>
#include <latko/core/detail/device/reduction.hpp>

namespace latko::detail {
namespace {

using Sum = Kokkos::complex<double>;

LATKO_INLINE Sum sum_of_team(const Sum& own, Lane lane) {
  return {team_sum(own.real(), lane), team_sum(own.imag(), lane)};
}

/// Sums `term(row, lane)` over the lanes.
template <class Term>
struct SumEachRow {
  Term term;
  PartialSums table;

  LATKO_INLINE void operator()(std::int64_t row, Lane lane) const {
    const Sum all = sum_of_team(term(row, lane), lane);
    if (lane != 0) return;
    table.at(0, 0, static_cast<int>(row)) = all.real();
    table.at(1, 0, static_cast<int>(row)) = all.imag();
  }
};

template <class Term>
std::complex<double> sum_over_rows(const KernelInfo& kernel, const BlockGrid& grid,
                                   const Pattern& pattern, const Term& term) {
  const int rows = pattern.rows->count();
  if (rows == 0) return 0;
  launch_teams(pattern.space, kernel, rows,
               SumEachRow<Term>{term, grid.reduction().begin(2, 1, rows)});
  const double* total = grid.reduction().finish(1);
  return {total[0], total[1]};
}

struct SumsOfBlocks {
  const std::int64_t* row_start;
  const Sum* sums;

  LATKO_INLINE Sum operator()(std::int64_t row, int lane) const {
    Sum own(0, 0);
    for (std::int64_t b = row_start[row] + lane; b < row_start[row + 1]; b += kTeamSize)
      own += sums[b];
    return own;
  }
};

template <class E>
struct TraceOfRow {
  PlacedBlocks<E> of;

  LATKO_INLINE Sum operator()(std::int64_t row, int lane) const {
    Sum sum(0, 0);
    for (std::int64_t b = of.row_start[row] + lane; b < of.row_start[row + 1]; b += kTeamSize) {
      const int j = of.column[b];
      if (of.first_column[j] >= of.first_row[row + 1] ||
          of.first_column[j + 1] <= of.first_row[row])
        continue;
      for (int r = 0; r < of.row_size[row]; ++r) {
        if (const E* value = of.on_diagonal(b, r)) sum += as_complex(*value);
      }
    }
    return sum;
  }
};

template <class E>
using Wide = std::conditional_t<std::is_floating_point_v<E>, double, Sum>;

/// The sum of `term(i)` over the values of a block.
template <class Term>
LATKO_INLINE Sum sum_of_block(const BlockPatternView& pattern, std::int64_t block, Lane lane,
                              const Term& term) {
  const auto count = static_cast<int>(pattern.offset[block + 1] - pattern.offset[block]);
  return sum_of_team(as_complex(share_of_sum(count, lane, term)), lane);
}

/// With that of the block's mirror image.
LATKO_INLINE Sum with_image(const Sum& sum, const BlockPatternView& pattern, std::int64_t block,
                            Transpose mirror) {
  if (mirror == Transpose::no || pattern.row[block] == pattern.column[block]) return sum;
  return sum + (mirror == Transpose::conjugate ? conjugated(sum) : sum);
}

template <class E>
struct DotBlocks {
  BlockView<const E> a;
  BlockView<const E> b;
  Transpose mirror;

  LATKO_INLINE Sum operator()(std::int64_t block, Lane lane) const {
    const E* x = a.values + a.offset[block];
    const E* y = values_like(b, a, block);
    if (y == nullptr) return {0.0, 0.0};
    return with_image(
        sum_of_block(a, block, lane,
                     [&](int i) { return conjugated(Wide<E>(x[i])) * Wide<E>(y[i]); }),
        a, block, mirror);
  }
};

/// ‖factor × a‖² in a block.
template <class E>
struct SquaresOfBlock {
  BlockView<const E> a;
  Transpose mirror;
  double factor;

  LATKO_INLINE Sum operator()(std::int64_t block, Lane lane) const {
    const E* x = a.values + a.offset[block];
    return with_image(
        sum_of_block(a, block, lane, [&](int i) { return squared_modulus(factor * x[i]); }), a,
        block, mirror);
  }
};

/// ‖a − b‖² in a block of a, unless b has it too and it is to count only what b lacks.
template <class E>
struct BlockDistance {
  BlockView<const E> a;
  BlockView<const E> b;
  Transpose mirror;
  bool only_where_b_lacks;

  LATKO_INLINE Sum operator()(std::int64_t block, Lane lane) const {
    if (mirror != Transpose::no && a.row[block] > a.column[block]) return {0.0, 0.0};
    const E* x = a.values + a.offset[block];
    const E* y = values_like(b, a, block);
    if (y != nullptr && only_where_b_lacks) return {0.0, 0.0};
    const Sum sum =
        y == nullptr
            ? sum_of_block(a, block, lane, [&](int i) { return squared_modulus(x[i]); })
            : sum_of_block(a, block, lane, [&](int i) { return squared_modulus(E(x[i] - y[i])); });
    return with_image(sum, a, block, mirror);
  }
};

template <class Term>
struct SumEachBlock {
  Term term;
  Sum* sums;

  LATKO_INLINE void operator()(std::int64_t block, Lane lane) const {
    const Sum sum = term(block, lane);
    if (lane == 0) sums[block] = sum;
  }
};

/// The sum of `term(block, lane)`, which all lanes of a team return alike.
template <class Term>
std::complex<double> sum_over_blocks(const KernelInfo& kernel, const BlockGrid& grid,
                                     const Pattern& pattern, const Term& term) {
  const auto sums =
      agreed(grid, [&] { return pattern.space.array<Sum>("block sums", pattern.blocks); });
  launch_teams(pattern.space, kernel, pattern.blocks, SumEachBlock<Term>{term, sums.data()});
  return sum_over_rows({"sum block rows"}, grid, pattern,
                       SumsOfBlocks{pattern.row_start.data(), sums.data()});
}

}  // namespace

template <class T>
std::complex<double> dot_of(const BlockGrid& grid, const LocalMatrix<T>& a, const LocalMatrix<T>& b,
                            Transpose mirror) {
  const auto values = static_cast<double>(a.pattern.values);
  const int operands = a.values.data() == b.values.data() ? 1 : 2;
  return sum_over_blocks({"block dot", 2 * values, operands * values * sizeof(T)}, grid, a.pattern,
                         DotBlocks<Element<T>>{read_view(a), read_view(b), mirror});
}

template <class T>
double norm_of(const BlockGrid& grid, const LocalMatrix<T>& a, Transpose mirror) {
  const auto values = static_cast<double>(a.pattern.values);
  const auto norm_times = [&](double factor) {
    return std::sqrt(
        std::real(sum_over_blocks({"matrix norm", 2 * values, values * sizeof(T)}, grid, a.pattern,
                                  SquaresOfBlock<Element<T>>{read_view(a), mirror, factor})));
  };
  const double norm = norm_times(1);
  return norm < kLeastPlainNorm ? norm_times(kMagnifier) / kMagnifier : norm;
}

template <class T>
double distance_of(const BlockGrid& grid, const LocalMatrix<T>& a, const LocalMatrix<T>& b,
                   Transpose mirror) {
  using Term = BlockDistance<Element<T>>;
  const auto values = static_cast<double>(a.pattern.values);
  const std::complex<double> in_a =
      sum_over_blocks({"block distance", 3 * values, 2 * values * sizeof(T)}, grid, a.pattern,
                      Term{read_view(a), read_view(b), mirror, false});
  return std::sqrt(
      std::real(in_a + sum_over_blocks({"block distance"}, grid, b.pattern,
                                       Term{read_view(b), read_view(a), mirror, true})));
}

template <class T>
std::complex<double> trace_of(const BlockGrid& grid, const LocalMatrix<T>& matrix) {
  return sum_over_rows({"block trace"}, grid, matrix.pattern,
                       TraceOfRow<Element<T>>{placed(matrix)});
}

#define LATKO_INSTANTIATE(T)                                                                  \
  template std::complex<double> dot_of(const BlockGrid&, const LocalMatrix<T>&,               \
                                       const LocalMatrix<T>&, Transpose);                     \
  template double norm_of(const BlockGrid&, const LocalMatrix<T>&, Transpose);                \
  template double distance_of(const BlockGrid&, const LocalMatrix<T>&, const LocalMatrix<T>&, \
                              Transpose);                                                     \
  template std::complex<double> trace_of(const BlockGrid&, const LocalMatrix<T>&);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko::detail
