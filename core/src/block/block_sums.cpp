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
struct DotBlocks {
  BlockView<const E> a;
  BlockView<const E> b;
  Transpose mirror;
  Sum* sums;

  LATKO_INLINE void operator()(std::int64_t block, Lane lane) const {
    // Several sums at once hide the latency of a GPU's loads, and of a CPU's additions.
    constexpr int kSums = 4;
    using Wide = std::conditional_t<std::is_floating_point_v<E>, double, Sum>;
    const E* x = a.values + a.offset[block];
    const E* y = values_like(b, a, block);
    const int count = y == nullptr ? 0 : static_cast<int>(a.offset[block + 1] - a.offset[block]);
    const auto term = [&](int i) { return conjugated(Wide(x[i])) * Wide(y[i]); };
    Wide own[kSums] = {};
    int i = lane;
    for (; i + (kSums - 1) * kTeamSize < count; i += kSums * kTeamSize) {
      LATKO_UNROLL
      for (int k = 0; k < kSums; ++k) own[k] += term(i + k * kTeamSize);
    }
    for (; i < count; i += kTeamSize) own[0] += term(i);
    Sum sum = sum_of_team(as_complex((own[0] + own[1]) + (own[2] + own[3])), lane);
    if (mirror != Transpose::no && a.row[block] != a.column[block])
      sum += mirror == Transpose::conjugate ? conjugated(sum) : sum;
    if (lane == 0) sums[block] = sum;
  }
};

}  // namespace

template <class T>
std::complex<double> dot_of(const BlockGrid& grid, const LocalMatrix<T>& a, const LocalMatrix<T>& b,
                            Transpose mirror) {
  const Pattern& pattern = a.pattern;
  const auto sums =
      agreed(grid, [&] { return pattern.space.array<Sum>("block sums", pattern.blocks); });
  const auto values = static_cast<double>(pattern.values);
  const int operands = a.values.data() == b.values.data() ? 1 : 2;
  launch_teams(pattern.space, {"block dot", 2 * values, operands * values * sizeof(T)},
               pattern.blocks,
               DotBlocks<Element<T>>{read_view(a), read_view(b), mirror, sums.data()});
  return sum_over_rows({"sum block rows"}, grid, pattern,
                       SumsOfBlocks{pattern.row_start.data(), sums.data()});
}

template <class T>
std::complex<double> trace_of(const BlockGrid& grid, const LocalMatrix<T>& matrix) {
  return sum_over_rows({"block trace"}, grid, matrix.pattern,
                       TraceOfRow<Element<T>>{placed(matrix)});
}

#define LATKO_INSTANTIATE(T)                                                    \
  template std::complex<double> dot_of(const BlockGrid&, const LocalMatrix<T>&, \
                                       const LocalMatrix<T>&, Transpose);       \
  template std::complex<double> trace_of(const BlockGrid&, const LocalMatrix<T>&);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko::detail
