#pragma once

#include <functional>

#include <latko/operators/linear_operator.hpp>

namespace latko {

struct Eigenpairs {
  Scalars values;         ///< in rising order
  Field<double> vectors;  ///< orthonormal
};

struct LanczosOptions {
  int count = 1;
  double tolerance = 1e-10;  ///< on |A u − λ u|, relative to the largest eigenvalue of A
  int max_restarts = 200;
  /// Called after each restart, with the number of pairs that have converged.
  std::function<void(int restart, int converged)> on_restart = nullptr;
};

/// The lowest eigenpairs of a Hermitian operator that has no negative eigenvalue, on vectors of
/// `shape`, by thick-restart Lanczos on a Chebyshev polynomial that it fits to the spectrum. It
/// needs memory for about 4.5 × count + 30 vectors, and throws if it does not converge. A repeated
/// eigenvalue comes with all its copies, as far as `count` reaches.
Eigenpairs lowest_eigenpairs(LinearOperator<double>& a, const Geometry& geometry,
                             const FieldShape& shape, const LanczosOptions& options);

/// Sets each value to u† A u, and returns the largest |A u − λ u|.
double measure_eigenpairs(Eigenpairs& pairs, LinearOperator<double>& a);

/// x = Σ_i u_i u_i† b / λ_i for each vector of b: the part of A⁻¹ b that the eigenpairs give.
void apply_low_mode_inverse(const Field<double>& x, const Eigenpairs& pairs,
                            const Field<double>& b);

}  // namespace latko
