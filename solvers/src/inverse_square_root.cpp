// From Y = S and Z = 1, each step takes R = 1 − Z Y, Y ← Y (1 + R/2) and Z ← (1 + R/2) Z. An
// eigenvalue r of R goes to r² (3 + r) / 4: it falls if it is under 1, and grows if it is over.

#include <latko/core/profiler.hpp>
#include <latko/solvers/density.hpp>

#include "hermitian_input.hpp"

namespace latko {

template <class T>
MatrixFunction<T> inverse_square_root(const BlockMatrix<T>& overlap, double filter) {
  const Region region("inverse square root");
  MultiplyOptions options;
  options.filter = detail::effective_filter<T>(filter);
  BlockMatrix<T> y = detail::hermitian_part("the overlap matrix", overlap);
  const BlockMatrix<T> one = identity<T>(y.layout());
  MatrixFunction<T> z{one.clone()};
  if (y.layout().rows() == 0) return z;
  const double top = spectral_bounds(y).high;
  detail::require(top > 0, "the overlap matrix is not positive definite: no eigenvalue is above 0");
  scale(y, 1 / top);

  // Each step multiplies the small eigenvalues of Z Y by 9/4.
  double unresolved = 1;
  for (double last = HUGE_VAL;; last = z.error, ++z.iterations, unresolved /= 2.25) {
    BlockMatrix<T> residual = one.clone();
    z.work += multiply(-1, z.matrix, y, 1, residual, options);
    z.error = frobenius_norm(residual);
    // Without noise the norm would at least be squared.
    if (z.error == 0 || (last < 0.5 && z.error > last * last)) break;
    detail::require(z.error < 1.001 * last,
                    "the overlap matrix is not positive definite: it has a negative eigenvalue",
                    unresolved < 1e3 * options.filter ? ", or one too small for this filter" : "");
    detail::require(z.error < 0.5 || unresolved > 0.1 * detail::resolution_of(options.filter),
                    "the overlap matrix is not positive definite as far as the filter can tell: it "
                    "has an eigenvalue under ",
                    std::setprecision(2), unresolved * top,
                    "; remove dependent basis functions, or take a smaller filter");
    z.work += multiply(0.5, y, residual, 1, y, options);
    z.work += multiply(0.5, residual, z.matrix, 1, z.matrix, options);
  }
  scale(z.matrix, 1 / std::sqrt(top));
  return z;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define LATKO_INSTANTIATE(T) \
  template MatrixFunction<T> inverse_square_root(const BlockMatrix<T>&, double);
// NOLINTEND(bugprone-macro-parentheses)
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)

}  // namespace latko
