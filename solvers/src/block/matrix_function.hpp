// What the matrix functions share: their accuracy, their multiplies, and the tiles that they work
// on.
#pragma once

#include <algorithm>

#include <latko/comms/detail/block/block_tiles.hpp>
#include <latko/comms/detail/block/block_triangle.hpp>
#include <latko/core/detail/block/block_sums.hpp>
#include <latko/core/detail/runtime/interrupt.hpp>
#include <latko/solvers/matrix_functions.hpp>

namespace latko::detail {

template <class T>
double effective_filter(double filter) {
  require(filter >= 0 && filter < 0.01, "the filter must be at least 0 and under 0.01, not {}",
          filter);
  return std::max(filter, kRounding<T>);
}

/// The options with an effective filter.
template <class T, class Options>
Options checked(Options options) {
  require(options.tolerance >= 0 && options.tolerance <= 0.05,
          "the tolerance must be 0 to 0.05, not {}", options.tolerance);
  options.filter = effective_filter<T>(options.filter);
  return options;
}

/// The filter of steps whose errors can grow by a matrix's condition. The estimate of that is high,
/// and few errors grow by all of it.
template <class T>
double inner_filter(double filter, double condition) {
  return effective_filter<T>(filter / std::max(1.0, 0.1 * condition));
}

/// The relative error that a result may have.
template <class T>
double allowed_error(double filter, double tolerance = 0) {
  return tolerance > 0 ? tolerance
                       : std::clamp(50 * filter, std::is_same_v<T, float> ? 1e-3 : 1e-6, 0.05);
}

/// Counts the work of a function, and tells its caller how far it is.
class Iteration {
 public:
  explicit Iteration(const FunctionOptions& options)
      : tolerance_(options.tolerance), progress_(options.progress) {}

  double tolerance() const { return tolerance_; }
  const MultiplyReport& work() const { return work_; }

  void report(const char* stage, int iteration, double error = 0) const {
    if (progress_) progress_({stage, iteration, error});
  }

  /// C = α A B + β C
  template <class T>
  void multiply(double alpha, const BlockMatrix<T>& a, const BlockMatrix<T>& b, double beta,
                BlockMatrix<T>& c, double filter) {
    check_interrupt(a.layout().grid().communicator());
    work_ += latko::multiply(static_cast<T>(alpha), a, b, static_cast<T>(beta), c,
                             {Transpose::no, Transpose::no, filter});
  }

  /// A B, which is known to have this symmetry.
  template <class T>
  BlockMatrix<T> product(const BlockMatrix<T>& a, const BlockMatrix<T>& b, Symmetry symmetry,
                         double filter) {
    BlockMatrix<T> c(a.layout().with_symmetry(symmetry));
    multiply(1, a, b, 0, c, filter);
    return c;
  }

 private:
  double tolerance_;
  std::function<void(const FunctionProgress&)> progress_;
  MultiplyReport work_;
};

/// With both triangles. It may share the values of the matrix.
template <class T>
BlockMatrix<T> as_general(const BlockMatrix<T>& matrix) {
  const BlockLayout layout = matrix.layout().general();
  return {layout, local_on(layout, matrix)};
}

/// (M + M†) / 2 as a triangle, for an M that is Hermitian but for the noise of a filter. It may
/// share the values of the matrix.
template <class T>
BlockMatrix<T> symmetrised(const BlockMatrix<T>& matrix) {
  const BlockLayout layout = matrix.layout().with_symmetry(Symmetry::hermitian);
  if (matrix.layout().symmetry() != Symmetry::general) return {layout, local_on(layout, matrix)};
  return {layout, triangle_of(layout, matrix.local(), mirror_of<T>(Symmetry::hermitian), nullptr)};
}

/// ‖A − B‖, for matrices with the same owners. If A is a triangle, only B's upper one is read.
template <class T>
double distance(const BlockMatrix<T>& a, const BlockMatrix<T>& b) {
  return distance_of(a.layout().grid(), a.local(), b.local(), mirror_of<T>(a.layout().symmetry()));
}

/// The tiles on which to iterate with these matrices, which have the same blocks.
Tiling tiling_for(const BlockLayout& layout, const std::vector<Pattern>& patterns);

/// (M + M†) / 2 as a triangle of tiles. Throws unless that differs from M in no more than the last
/// half of the digits.
template <class T>
BlockMatrix<T> hermitian_tiles(const char* name, const Tiling& tiling,
                               const BlockMatrix<T>& matrix) {
  BlockMatrix<T> tiles = tiling.pack(matrix);
  const BlockLayout layout = tiling.tiles().with_symmetry(Symmetry::hermitian);
  const Transpose mirror = mirror_of<T>(Symmetry::hermitian);
  if (mirror_of<T>(matrix.layout().symmetry()) != mirror)
    return {layout, triangle_of(layout, as_general(tiles).local(), mirror, name)};
  require(std::isfinite(frobenius_norm(tiles)),
          "{} holds a value that is too large or not a number", name);
  return {layout, tiles.local()};
}

/// A triangle of tiles on the caller's layout, without the blocks that are under the filter.
template <class T>
BlockMatrix<T> as_blocks(const Tiling& tiling, const BlockMatrix<T>& triangle,
                         const BlockLayout& layout, double filter) {
  const BlockLayout tiles = tiling.tiles().with_symmetry(layout.symmetry());
  const BlockMatrix<T> alike(tiles, local_on(tiles, triangle));
  return tiling.unpack(alike, tiling.blocks_in(alike, filter), layout);
}

inline BlockLayout with_square_blocks(const BlockLayout& layout, const char* name) {
  require_square_blocks(layout, name);
  return layout;
}

/// The one argument of a function, as it is worked on.
template <class T>
struct HermitianTiles {
  BlockLayout layout;  ///< the caller's
  Tiling tiling;
  BlockMatrix<T> matrix;

  HermitianTiles(const char* name, const BlockMatrix<T>& given)
      : layout(with_square_blocks(given.layout(), name)),
        tiling(tiling_for(layout, {given.local().pattern})),
        matrix(hermitian_tiles(name, tiling, given)) {}

  /// factor × triangle for the caller. The filter applies before the factor.
  BlockMatrix<T> result(const BlockMatrix<T>& triangle, double filter, double factor) const {
    BlockMatrix<T> blocks = as_blocks(tiling, triangle, layout, filter);
    scale(blocks, static_cast<T>(factor));
    require(std::isfinite(largest_element(blocks)), "the result is too large for this precision");
    return blocks;
  }
};

/// The matrix with `bounds` mapped to [−1, 1].
template <class T>
BlockMatrix<T> mapped_to_unit_interval(BlockMatrix<T> matrix, const SpectralBounds& bounds) {
  const double radius = (bounds.high - bounds.low) / 2;
  shift_diagonal(matrix, static_cast<T>(-bounds.low - radius));
  scale(matrix, static_cast<T>(radius > 0 ? 1 / radius : 0));
  return matrix;
}

}  // namespace latko::detail
