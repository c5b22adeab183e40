#pragma once

#include <functional>

#include <latko/operators/linear_operator.hpp>

namespace latko {

struct SolveProgress {
  int iteration;
  double residual;  ///< the largest iterated |r| / |b|
};

struct SolveOptions {
  double tolerance = 1e-10;  ///< on the true residual
  int max_iterations = 10000;
  std::function<void(const SolveProgress&)> on_progress = nullptr;
};

struct Solution {
  Field<double> x;
  /// Whether every true residual is within the tolerance. If not, x is the last iterate.
  bool converged = false;
  // For each source:
  std::vector<int> iterations;
  Scalars true_residuals;  ///< |b − D x| / |b|, recomputed from x on all sites
};

/// Solves D x = b for every vector b of `sources`, by CG on M M† y = b', x = M† y, where M is the
/// Schur form of D. The residual of that system is the residual of D itself.
Solution solve(EvenOddOperator& dirac, const Field<double>& sources,
               const SolveOptions& options = {});

}  // namespace latko
