#include <latko/operators/block_algebra.hpp>

#include <latko/comms/block_assembly.hpp>
#include <latko/core/detail/block/block_element.hpp>
#include <latko/core/detail/block/team.hpp>
#include <latko/core/detail/device/reduction.hpp>

namespace latko {
namespace detail {
namespace {

using Sum = Kokkos::complex<double>;

template <class Term>
struct SumEachBlock {
  Term term;
  Sum* sums;

  LATKO_INLINE void operator()(std::int64_t block, Lane lane) const {
    const Sum own = term(block, lane);
    const Sum all(team_sum(own.real(), lane), team_sum(own.imag(), lane));
    if (lane == 0) sums[block] = all;
  }
};

std::complex<double> add_block_sums(const BlockGrid& grid, const Pattern& pattern,
                                    const Sum* sums) {
  const int rows = pattern.rows->count();
  if (rows == 0) return 0;
  const PartialSums table = grid.reduction().begin(2, 1, rows);
  const std::int64_t* const start = pattern.row_start.data();
  launch_teams(
      pattern.space, {"sum block rows"}, rows, LATKO_LAMBDA(std::int64_t row, Lane lane) {
        Sum own(0, 0);
        for (std::int64_t b = start[row] + lane; b < start[row + 1]; b += kTeamSize) own += sums[b];
        const Sum all(team_sum(own.real(), lane), team_sum(own.imag(), lane));
        if (lane != 0) return;
        table.at(0, 0, static_cast<int>(row)) = all.real();
        table.at(1, 0, static_cast<int>(row)) = all.imag();
      });
  const double* total = grid.reduction().finish(1);
  return {total[0], total[1]};
}

/// The sum of `term(block, lane)` over all lanes, blocks and ranks.
template <class T, class Term>
BlockSum<T> sum_over_blocks(const KernelInfo& kernel, const BlockMatrix<T>& matrix,
                            const Term& term) {
  const BlockGrid& grid = matrix.layout().grid();
  const Pattern& pattern = matrix.local().pattern;
  const auto sums =
      agreed(grid, [&] { return pattern.space.array<Sum>("block sums", pattern.blocks); });
  launch_teams(pattern.space, kernel, pattern.blocks, SumEachBlock<Term>{term, sums.data()});
  const std::complex<double> total = add_block_sums(grid, pattern, sums.data());
  if constexpr (kIsComplex<T>) {
    return total;
  } else {
    return total.real();
  }
}

template <class E>
struct PlacedBlocks {
  BlockPatternView pattern;
  E* values;
  const std::int64_t* first_row;
  const std::int64_t* first_column;

  /// The element of a block's row r that lies on the diagonal of the matrix, if there is one.
  LATKO_INLINE E* on_diagonal(std::int64_t block, int r) const {
    const int i = pattern.row[block];
    const int j = pattern.column[block];
    const std::int64_t c = first_row[i] + r - first_column[j];
    if (c < 0 || c >= pattern.column_size[j]) return nullptr;
    return values + pattern.offset[block] + r + c * pattern.row_size[i];
  }
};

template <class T>
PlacedBlocks<Element<T>> placed(const LocalMatrix<T>& matrix) {
  const Pattern& pattern = matrix.pattern;
  return {pattern.view(), elements(matrix.values.data()), pattern.rows->view(pattern.space).start,
          pattern.columns->view(pattern.space).start};
}

template <class E>
struct TraceTerm {
  PlacedBlocks<E> of;

  LATKO_INLINE Sum operator()(std::int64_t block, int lane) const {
    Sum sum(0, 0);
    for (int r = lane; r < of.pattern.row_size[of.pattern.row[block]]; r += kTeamSize) {
      if (const E* value = of.on_diagonal(block, r)) sum += as_complex(*value);
    }
    return sum;
  }
};

template <class E>
struct DotTerm {
  PlacedBlocks<E> a;
  PlacedBlocks<E> b;

  LATKO_INLINE Sum operator()(std::int64_t block, int lane) const {
    const bool is_same = a.pattern.offset == b.pattern.offset;
    const std::int64_t other =
        is_same ? block : b.pattern.find(a.pattern.row[block], a.pattern.column[block]);
    if (other < 0) return {0.0, 0.0};
    const E* x = a.values + a.pattern.offset[block];
    const E* y = b.values + b.pattern.offset[other];
    const auto count = static_cast<int>(a.pattern.offset[block + 1] - a.pattern.offset[block]);
    using Wide = std::conditional_t<std::is_floating_point_v<E>, double, Sum>;
    Wide sum(0.0);
    LATKO_UNROLL_BY(4)
    for (int i = lane; i < count; i += kTeamSize) sum += conjugated(Wide(x[i])) * Wide(y[i]);
    return as_complex(sum);
  }
};

template <class E>
struct SetDiagonal {
  PlacedBlocks<E> of;

  LATKO_INLINE void operator()(std::int64_t block, int lane) const {
    for (int r = lane; r < of.pattern.row_size[of.pattern.row[block]]; r += kTeamSize)
      *of.on_diagonal(block, r) = E(1.0);
  }
};

/// This rank's part of the centre and the radius of each row's disc.
template <class E>
struct GershgorinDiscs {
  PlacedBlocks<E> of;
  double* discs;

  LATKO_INLINE void operator()(std::int64_t row, int lane) const {
    const BlockPatternView& pattern = of.pattern;
    const int m = pattern.row_size[row];
    for (int r = lane; r < m; r += kTeamSize) {
      double centre = 0;
      double radius = 0;
      for (std::int64_t b = pattern.row_start[row]; b < pattern.row_start[row + 1]; ++b) {
        const E* diagonal = of.on_diagonal(b, r);
        for (std::int64_t i = pattern.offset[b] + r; i < pattern.offset[b + 1]; i += m) {
          if (of.values + i == diagonal) {
            centre = as_complex(*diagonal).real();
          } else {
            radius += std::sqrt(squared_modulus(of.values[i]));
          }
        }
      }
      discs[2 * (of.first_row[row] + r)] = centre;
      discs[2 * (of.first_row[row] + r) + 1] = radius;
    }
  }
};

}  // namespace
}  // namespace detail

template <class T>
BlockMatrix<T> identity(const BlockLayout& layout) {
  detail::require(
      layout.block_rows().sizes == layout.block_columns().sizes,
      "the identity needs the same block sizes for rows and columns, unlike a matrix of {}",
      detail::describe(layout));
  BlockList<T> diagonal;
  for (int i = 0; i < layout.row_axis()->count(); ++i) {
    if (layout.owner(i, i) == layout.grid().communicator().rank()) diagonal.add(i, i, {});
  }
  BlockMatrix<T> result = assemble(layout, diagonal);
  launch_teams(layout.grid().device(), {"set diagonal"}, result.local().pattern.blocks,
               detail::SetDiagonal<detail::Element<T>>{detail::placed(result.local())});
  return result;
}

template <class T>
void add(detail::Factor<T> alpha, BlockMatrix<T>& a, detail::Factor<T> beta,
         const BlockMatrix<T>& b) {
  const detail::LocalMatrix<T> other = detail::local_on(a.layout(), b);
  a = {a.layout(), detail::agreed(a.layout().grid(), [&] {
         auto sum = spread_over(united(a.local().pattern, other.pattern), alpha, a.local());
         scatter(sum, other.pattern.list(), other.values.data(), {beta, Transpose::no, true});
         return sum;
       })};
}

template <class T>
void scale(BlockMatrix<T>& matrix, detail::Factor<T> factor) {
  scale_values(matrix.local(), factor, matrix.local());
}

template <class T>
void filter(BlockMatrix<T>& matrix, double threshold) {
  detail::require(threshold >= 0, "the filter must be 0 or positive, not {}", threshold);
  matrix = {matrix.layout(), detail::agreed(matrix.layout().grid(),
                                            [&] { return filtered(matrix.local(), threshold); })};
}

template <class T>
BlockSum<T> trace(const BlockMatrix<T>& matrix) {
  detail::require_square(matrix.layout(), "the trace");
  return sum_over_blocks({"block trace"}, matrix,
                         detail::TraceTerm<detail::Element<T>>{detail::placed(matrix.local())});
}

template <class T>
BlockSum<T> dot(const BlockMatrix<T>& a, const BlockMatrix<T>& b) {
  const detail::LocalMatrix<T> other = detail::local_on(a.layout(), b);
  const auto values = static_cast<double>(a.local_values());
  return sum_over_blocks(
      {"block dot", 2 * values, (&a == &b ? 1 : 2) * values * sizeof(T)}, a,
      detail::DotTerm<detail::Element<T>>{detail::placed(a.local()), detail::placed(other)});
}

template <class T>
double frobenius_norm(const BlockMatrix<T>& matrix) {
  return std::sqrt(std::real(dot(matrix, matrix)));
}

template <class T>
SpectralBounds spectral_bounds(const BlockMatrix<T>& matrix) {
  const BlockLayout& layout = matrix.layout();
  detail::require_square(layout, "a spectrum");
  const detail::Workspace& space = layout.grid().device();
  std::vector<double> discs = detail::agreed(layout.grid(), [&] {
    const auto own = space.array<double>("Gershgorin discs", 2 * layout.rows());
    launch_teams(
        space, {"Gershgorin"}, layout.row_axis()->count(),
        detail::GershgorinDiscs<detail::Element<T>>{detail::placed(matrix.local()), own.data()});
    return space.fetch(own.data(), 2 * layout.rows());
  });
  constexpr std::size_t kMostPerSum = std::size_t{1} << 30U;
  for (std::size_t i = 0; i < discs.size(); i += kMostPerSum)
    layout.grid().communicator().sum(&discs[i],
                                     static_cast<int>(std::min(kMostPerSum, discs.size() - i)));
  SpectralBounds bounds{HUGE_VAL, -HUGE_VAL};
  for (std::size_t i = 0; i < discs.size(); i += 2)
    bounds = {std::min(bounds.low, discs[i] - discs[i + 1]),
              std::max(bounds.high, discs[i] + discs[i + 1])};
  return bounds;
}

#define LATKO_INSTANTIATE(T)                                                                       \
  template BlockMatrix<T> identity(const BlockLayout&);                                            \
  template void add(detail::Factor<T>, BlockMatrix<T>&, detail::Factor<T>, const BlockMatrix<T>&); \
  template void scale(BlockMatrix<T>&, detail::Factor<T>);                                         \
  template void filter(BlockMatrix<T>&, double);                                                   \
  template BlockSum<T> trace(const BlockMatrix<T>&);                                               \
  template BlockSum<T> dot(const BlockMatrix<T>&, const BlockMatrix<T>&);                          \
  template double frobenius_norm(const BlockMatrix<T>&);                                           \
  template SpectralBounds spectral_bounds(const BlockMatrix<T>&);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
