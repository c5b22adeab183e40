// Chebyshev series Σ c[k] T_k(x) on [−1, 1], of numbers and of matrices.
#pragma once

#include "matrix_function.hpp"

namespace latko::detail {

using RealFunction = std::function<double(double)>;

/// How often a finite number must be halved to be at most the limit.
inline int halvings_to(double limit, double number) {
  return number > limit ? static_cast<int>(std::ceil(std::log2(number / limit))) : 0;
}

/// The series of this degree that equals f at the extrema of its last term, which include ±1.
std::vector<double> chebyshev_interpolation(const RealFunction& f, int degree);

/// The shortest such series that is off by about `accuracy` times its largest coefficient. Throws
/// an InputError if that takes over kMostChebyshevTerms.
std::vector<double> chebyshev_fit(const RealFunction& f, double accuracy);

/// T_0(X) to T_k(X), for a Hermitian triangle with a spectrum in [−1, 1]. With them a series of
/// degree m takes only m / k more multiplies (Paterson and Stockmeyer, 1973).
template <class T>
class ChebyshevBasis {
 public:
  ChebyshevBasis(BlockMatrix<T> x, int k, double filter, Iteration& iteration);

  /// The traces of T_0(X) to T_2k(X).
  std::vector<double> traces() const;
  /// A triangle.
  BlockMatrix<T> sum(std::vector<double> coefficients) const;

 private:
  std::vector<BlockMatrix<T>> terms_;
  double filter_;
  Iteration* iteration_;
};

}  // namespace latko::detail
