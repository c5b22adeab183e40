// Numbers that describe a whole matrix.

#include <latko/operators/block_algebra.hpp>

#include <latko/comms/block_assembly.hpp>
#include <latko/core/detail/block/block_sums.hpp>
#include <latko/core/detail/block/placed_blocks.hpp>
#include <latko/core/detail/block/team.hpp>
#include <latko/operators/detail/block/dense_vectors.hpp>

namespace latko {
namespace detail {
namespace {

template <class T>
BlockSum<T> as_sum(std::complex<double> sum) {
  if constexpr (kIsComplex<T>) {
    return sum;
  } else {
    return sum.real();
  }
}

template <class E>
LATKO_INLINE double modulus(const E& value) {
  if constexpr (std::is_floating_point_v<E>) {
    return std::fabs(static_cast<double>(value));
  } else {
    return std::hypot(value.real(), value.imag());
  }
}

template <class E>
struct LargestInRow {
  BlockView<const E> of;
  double* largest;

  LATKO_INLINE void operator()(std::int64_t row, Lane lane) const {
    const auto larger = [](double a, double b) { return b <= a ? a : b > a ? b : HUGE_VAL; };
    double own = 0;
    const std::int64_t end = of.offset[of.row_start[row + 1]];
    for (std::int64_t i = of.offset[of.row_start[row]] + lane; i < end; i += kTeamSize)
      own = larger(own, modulus(of.values[i]));
    own = team_reduce(own, lane, larger);
    if (lane == 0) largest[row] = own;
  }
};

/// This rank's part of the centre and the radius of each row's disc.
template <class E>
struct GershgorinDiscs {
  PlacedBlocks<E> of;
  double* discs;

  LATKO_INLINE void operator()(std::int64_t row, int lane) const {
    const int m = of.row_size[row];
    for (int r = lane; r < m; r += kTeamSize) {
      double centre = 0;
      double radius = 0;
      for (std::int64_t b = of.row_start[row]; b < of.row_start[row + 1]; ++b) {
        const E* diagonal = of.on_diagonal(b, r);
        for (std::int64_t i = of.offset[b] + r; i < of.offset[b + 1]; i += m) {
          if (of.values + i == diagonal) {
            centre = as_complex(*diagonal).real();
          } else {
            radius += modulus(of.values[i]);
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
BlockSum<T> trace(const BlockMatrix<T>& matrix) {
  detail::require_square(matrix.layout(), "the trace");
  return detail::as_sum<T>(detail::trace_of(matrix.layout().grid(), matrix.local()));
}

template <class T>
BlockSum<T> dot(const BlockMatrix<T>& a, const BlockMatrix<T>& b) {
  const Transpose mirror = detail::mirror_of<T>(a.layout().symmetry());
  const bool are_alike = mirror == detail::mirror_of<T>(b.layout().symmetry());
  const BlockLayout layout = are_alike ? a.layout() : a.layout().general();
  const detail::LocalMatrix<T> x = detail::local_on(layout, a);
  return detail::as_sum<T>(detail::dot_of(layout.grid(), x, detail::local_on(layout, b),
                                          are_alike ? mirror : Transpose::no));
}

template <class T>
double frobenius_norm(const BlockMatrix<T>& matrix) {
  return detail::norm_of(matrix.layout().grid(), matrix.local(),
                         detail::mirror_of<T>(matrix.layout().symmetry()));
}

template <class T>
double largest_element(const BlockMatrix<T>& matrix) {
  const BlockGrid& grid = matrix.layout().grid();
  const int rows = matrix.layout().row_axis()->count();
  const std::vector<double> of_rows = detail::agreed(grid, [&] {
    const auto largest = grid.device().array<double>("largest elements", rows);
    launch_teams(
        grid.device(), {"largest element"}, rows,
        detail::LargestInRow<detail::Element<T>>{read_view(matrix.local()), largest.data()});
    return grid.device().fetch(largest.data(), rows);
  });
  return grid.communicator().max(rows == 0 ? 0 : *std::max_element(of_rows.begin(), of_rows.end()));
}

template <class T>
double occupation(const BlockMatrix<T>& matrix) {
  const BlockLayout& layout = matrix.layout();
  std::int64_t own = matrix.local_values();
  if (layout.symmetry() != Symmetry::general)
    own += detail::agreed(layout.grid(), [&] {
      return select_band(matrix.local().pattern, 1, kMostBlockRows).pattern.values;
    });
  const double all = static_cast<double>(layout.rows()) * static_cast<double>(layout.columns());
  return layout.grid().communicator().sum(static_cast<double>(own)) / std::max(all, 1.0);
}

template <class T>
SpectralBounds spectral_bounds(const BlockMatrix<T>& matrix) {
  const BlockLayout layout = matrix.layout().general();
  detail::require_square(layout, "a spectrum");
  const detail::LocalMatrix<T> whole = detail::local_on(layout, matrix);
  const detail::DenseVectors<double> parts(layout.grid(), 2 * layout.rows());
  launch_teams(whole.pattern.space, {"Gershgorin"}, layout.row_axis()->count(),
               detail::GershgorinDiscs<detail::Element<T>>{detail::placed(whole), parts.data()});
  const std::vector<double> discs = parts.summed_over_ranks();
  SpectralBounds bounds{HUGE_VAL, -HUGE_VAL};
  for (std::size_t i = 0; i < discs.size(); i += 2)
    bounds = {std::min(bounds.low, discs[i] - discs[i + 1]),
              std::max(bounds.high, discs[i] + discs[i + 1])};
  return bounds;
}

#define LATKO_INSTANTIATE(T)                                              \
  template BlockSum<T> trace(const BlockMatrix<T>&);                      \
  template BlockSum<T> dot(const BlockMatrix<T>&, const BlockMatrix<T>&); \
  template double frobenius_norm(const BlockMatrix<T>&);                  \
  template double largest_element(const BlockMatrix<T>&);                 \
  template double occupation(const BlockMatrix<T>&);                      \
  template SpectralBounds spectral_bounds(const BlockMatrix<T>&);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
