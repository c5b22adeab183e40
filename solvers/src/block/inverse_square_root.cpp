// From Y = S and Z = 1, each step takes R = 1 − Z Y, Y ← Y (1 + R/2) and Z ← (1 + R/2) Z. An
// eigenvalue r of R goes to r² (3 + r) / 4: it falls if it is under 1, and grows if it is over.
//
// An error ε in the first steps changes the result by ε times the condition of S. So the steps take
// the filter divided by an assumed condition, and start again if the true one turns out higher.

#include <latko/core/profiler.hpp>

#include "matrix_function.hpp"

namespace latko {
namespace {

using detail::require;

constexpr double kConditionStep = 100;

/// For an S with a spectrum within (0, 1]. Returns false if its condition is over `assumed`, unless
/// the filter is the tightest that there is.
template <class T>
bool iterate(detail::InverseRoot<T>& z, const BlockMatrix<T>& s, double filter, double assumed) {
  MultiplyOptions options;
  options.filter = detail::inner_filter<T>(filter, assumed);
  const bool is_tightest = options.filter == detail::kRounding<T>;
  const BlockMatrix<T> one = identity<T>(s.layout());
  BlockMatrix<T> y = s.clone();
  z.matrix = one.clone();
  z.condition = 1;
  for (double last = HUGE_VAL;; last = z.error, ++z.iterations) {
    BlockMatrix<T> residual = one.clone();
    z.work += multiply(-1, z.matrix, y, 1, residual, options);
    z.error = frobenius_norm(residual);
    // Without noise the norm would at least be squared.
    if (z.error == 0 || (last < 0.5 && z.error > last * last)) return true;
    const bool is_near_noise = z.condition * options.filter > 1e-3;
    if (!(z.error < 1.001 * last) && is_near_noise && !is_tightest) return false;
    require(z.error < 1.001 * last,
            "the overlap matrix is not positive definite: it has a negative eigenvalue{}",
            is_near_noise ? ", or one too small for this precision" : "");
    if (z.error >= 0.5) {
      if (z.condition > assumed && !is_tightest) return false;
      require(z.condition * options.filter < 1,
              "the overlap matrix is not positive definite as far as this precision can tell: it "
              "has an eigenvalue under {:.2g} of the largest; remove dependent basis functions",
              1 / z.condition);
      // Each step multiplies the small eigenvalues of Z Y by 9/4.
      z.condition *= 2.25;
    }
    z.work += multiply(0.5, y, residual, 1, y, options);
    z.work += multiply(0.5, residual, z.matrix, 1, z.matrix, options);
  }
}

}  // namespace

template <class T>
detail::InverseRoot<T> detail::inverse_root_of(BlockMatrix<T> s, double filter) {
  const Region region("inverse square root");
  InverseRoot<T> z{{identity<T>(s.layout())}};
  if (s.layout().rows() == 0) return z;
  const double top = spectral_bounds(s).high;
  require(top > 0, "the overlap matrix is not positive definite: no eigenvalue is above 0");
  scale(s, 1 / top);
  for (double assumed = kConditionStep; !iterate(z, s, filter, assumed);) assumed *= kConditionStep;
  make_hermitian(z.matrix);
  latko::filter(z.matrix, inner_filter<T>(filter, z.condition));
  scale(z.matrix, 1 / std::sqrt(top));
  return z;
}

template <class T>
MatrixFunction<T> inverse_square_root(const BlockMatrix<T>& overlap, double filter) {
  filter = detail::effective_filter<T>(filter);
  detail::InverseRoot<T> z =
      detail::inverse_root_of(detail::hermitian_part("the overlap matrix", overlap), filter);
  detail::require_digits_for<T>(z.condition, filter);
  return {std::move(z.matrix), z.iterations, z.error, z.work};
}

#define LATKO_INSTANTIATE(T)                                                       \
  template detail::InverseRoot<T> detail::inverse_root_of(BlockMatrix<T>, double); \
  template MatrixFunction<T> inverse_square_root(const BlockMatrix<T>&, double);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
