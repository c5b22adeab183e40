#pragma once

#include <latko/core/vector_ops.hpp>

namespace latko {

/// r(x) = constant + Σ_i residues[i] / (x + shifts[i])
struct Rational {
  double constant = 0;
  Scalars residues = {};
  Scalars shifts = {};

  double operator()(double x) const;

  /// The function x → r(x / (x + gap)), which has as many poles.
  Rational of_ratio(double gap) const;
};

/// The best approximation of x^power on [low, high], by Remez's algorithm, with the fewest poles
/// that keep its relative error within `error`. The power must lie between −1 and 1, and the error
/// be at least 1e-13. The shifts are positive, and rise.
Rational approximate_power(double power, double low, double high, double error);

}  // namespace latko
