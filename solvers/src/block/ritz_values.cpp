#include "ritz_values.hpp"

#include <Eigen/Eigenvalues>

#include <latko/core/profiler.hpp>
#include <latko/operators/detail/block/dense_vectors.hpp>

#include "matrix_function.hpp"

namespace latko {
namespace detail {
namespace {

/// `apply(w, v)` sets w = A v, for an A whose norm is about 1 at most.
template <class T, class Apply>
SpectralBounds extreme_ritz_values(const BlockLayout& layout, int steps, const Apply& apply) {
  const Region region("Lanczos bounds");
  DenseVectors<T> before(layout.grid(), layout.rows());
  DenseVectors<T> v(layout.grid(), layout.rows());
  DenseVectors<T> w(layout.grid(), layout.rows());
  v.fill_with_noise();
  Eigen::VectorXd alpha(steps);
  Eigen::VectorXd beta(steps);
  // The vectors are left at their norms, which saves a pass: v is beta[k] times a unit vector.
  beta[0] = std::sqrt(v.combine(1, 0, v, v));
  int k = 0;
  for (;; ++k) {
    apply(w, v);
    alpha[k] = w.combine(1 / beta[k], k == 0 ? 0 : -beta[k] / beta[k - 1], before, v) / beta[k];
    if (k + 1 == steps) break;
    beta[k + 1] = std::sqrt(w.combine(1, -alpha[k] / beta[k], v, w));
    if (!(beta[k + 1] > 10 * kRounding<T>)) break;
    std::swap(before, v);
    std::swap(v, w);
  }
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(alpha.head(k + 1), beta.segment(1, k), Eigen::EigenvaluesOnly);
  return {solver.eigenvalues()[0], solver.eigenvalues()[k]};
}

}  // namespace

template <class T>
Spectrum spectrum_of(const BlockMatrix<T>& matrix) {
  constexpr double kMargin = 0.02;
  const BlockLayout layout = matrix.layout().general();
  if (layout.rows() == 0) return {};
  const BlockMatrix<T> whole(layout, local_on(layout, matrix));
  const SpectralBounds discs = spectral_bounds(whole);
  const double size = std::max(-discs.low, discs.high);
  if (!(discs.high > discs.low)) return {discs, discs};
  // A state that lies the margin beyond the others grows by a factor of 1.3 in each step, from one
  // part in the root of the order.
  const int steps = 12 + static_cast<int>(2 * std::log(static_cast<double>(layout.rows())));
  const SpectralBounds ritz = extreme_ritz_values<T>(
      layout, steps, [&](const DenseVectors<T>& w, const DenseVectors<T>& v) {
        w.set_to_product(whole.local(), v, 1 / size);
      });
  const double margin = kMargin * (ritz.high - ritz.low) + 100 * kRounding<T>;
  return {{size * ritz.low, size * ritz.high},
          {std::max(discs.low, size * (ritz.low - margin)),
           std::min(discs.high, size * (ritz.high + margin))}};
}

template <class T>
double largest_defect(const BlockMatrix<T>& x) {
  constexpr int kSteps = 12;
  const BlockLayout layout = x.layout().general();
  const LocalMatrix<T> whole = local_on(layout, x);
  const DenseVectors<T> once(layout.grid(), layout.rows());
  const SpectralBounds ritz = extreme_ritz_values<T>(
      layout, kSteps, [&](const DenseVectors<T>& w, const DenseVectors<T>& v) {
        once.set_to_product(whole, v);
        w.set_to_product(whole, once);
        w.combine(-1, 1, once, w);
      });
  return std::max(-ritz.low, ritz.high);
}

}  // namespace detail

template <class T>
SpectralBounds lanczos_bounds(const BlockMatrix<T>& matrix) {
  return detail::spectrum_of(detail::HermitianTiles<T>("the matrix", matrix).matrix).bounds;
}

#define LATKO_INSTANTIATE(T)                                            \
  template detail::Spectrum detail::spectrum_of(const BlockMatrix<T>&); \
  template double detail::largest_defect(const BlockMatrix<T>&);        \
  template SpectralBounds lanczos_bounds(const BlockMatrix<T>&);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
