#include "mobius_coefficients.hpp"

#include <cmath>

#include <latko/operators/hop/boundary.hpp>

namespace latko::detail {
namespace {

/// Σ_k p_k S^k for k < Ls. All these matrices are of that form, because S^Ls = −m.
using Polynomial = std::vector<double>;

SliceCoefficients as_matrix(const Polynomial& p, double mass) {
  const auto ls = static_cast<int>(p.size());
  SliceCoefficients matrix{ls, ls, {}, {}};
  const auto entry = [&](int steps) { return steps >= 0 ? p[steps] : -mass * p[steps + ls]; };
  for (int s = 0; s < ls; ++s) {
    for (int t = 0; t < ls; ++t) {
      matrix.plus.push_back(entry(s - t));
      matrix.minus.push_back(entry(t - s));
    }
  }
  return matrix;
}

/// (α + β S) p
Polynomial times_linear(double alpha, double beta, const Polynomial& p, double mass) {
  Polynomial product(p.size());
  for (std::size_t k = 0; k < p.size(); ++k)
    product[k] = alpha * p[k] + beta * (k > 0 ? p[k - 1] : -mass * p.back());
  return product;
}

/// (α + β S)⁻¹ = Σ_k α^(Ls−1−k) (−β S)^k / (α^Ls + m (−β)^Ls)
Polynomial invert_linear(double alpha, double beta, int ls, double mass) {
  const double first = std::pow(alpha, ls);
  const double denominator = first + mass * std::pow(-beta, ls);
  require(std::isfinite(denominator) && std::abs(denominator) > 1e-12 * std::abs(first),
          "with these values of mass, M5, b5 and c5 the Möbius operator has no even-odd form");
  Polynomial inverse(ls);
  for (int k = 0; k < ls; ++k)
    inverse[k] = std::pow(alpha, ls - 1 - k) * std::pow(-beta, k) / denominator;
  return inverse;
}

}  // namespace

MobiusCoefficients::MobiusCoefficients(const MobiusParameters& parameters) {
  const int ls = parameters.ls;
  const double mass = parameters.mass;
  require(ls >= 2 && ls <= kMostSlices, "Ls must be from 2 to {}, not {}", kMostSlices, ls);
  require(std::isfinite(mass + parameters.m5 + parameters.b5 + parameters.c5),
          "the mass, M5, b5 and c5 must be finite numbers");
  check_domain_wall_height(parameters.m5);
  check_boundary(parameters.hop.boundary);
  const double alpha = (4 - parameters.m5) * parameters.b5 + 1;
  const double beta = (4 - parameters.m5) * parameters.c5 - 1;
  Polynomial one(ls, 0.0);
  one[0] = 1;
  const Polynomial reciprocal = invert_linear(alpha, beta, ls, mass);
  b = as_matrix(times_linear(parameters.b5, parameters.c5, one, mass), mass);
  diagonal = as_matrix(times_linear(alpha, beta, one, mass), mass);
  inverse = as_matrix(reciprocal, mass);
  k = as_matrix(times_linear(parameters.b5, parameters.c5, reciprocal, mass), mass);

  const std::vector<double>& first = one;
  const std::vector<double> last(one.rbegin(), one.rend());
  to_walls = {ls, 1, first, last};
  from_walls = {1, ls, last, first};
}

}  // namespace latko::detail
