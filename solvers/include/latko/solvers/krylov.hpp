// Krylov solvers for M x = b, for each vector of a set at once. A vector that has converged leaves
// the set, and costs no more time.
//
// In single or half precision they make *reliable updates*: whenever a residual has fallen by the
// factor `reliable_delta`, the steps so far are added to x in double precision, and the residual is
// recomputed from it. The search direction is kept, so this costs few extra iterations.
#pragma once

#include <functional>
#include <memory>

#include <latko/operators/linear_operator.hpp>

namespace latko {

enum class Krylov {
  cg,  ///< CG on M M† y = b with x = M† y, whose residual is that of M; on M if that `is_positive`
  cg_positive,  ///< CG on M, which must be Hermitian and positive definite
  bicgstab,
};

struct KrylovControl {
  Scalars targets;  ///< vector v stops once |r|² ≤ targets[v]
  int max_iterations = 10000;
  double reliable_delta = 0.1;
  /// Called after each iteration, with the largest ratio of a residual to its target.
  std::function<void(int iteration, double excess)> on_iteration = nullptr;
  /// If not empty, vector v solves (M + shifts[v]) x = b. For CG on a positive operator only.
  Scalars shifts = {};
};

struct KrylovResult {
  std::vector<int> iterations;  ///< of each vector
  int reliable_updates = 0;     ///< of all vectors together
  /// Whether a vector was given up because the inner precision brought it no further.
  bool stalled = false;
};

/// It allocates its work fields once, for the largest set seen.
class KrylovSolver {
 public:
  virtual ~KrylovSolver() = default;

  /// Starts from x = 0, and may overwrite b. Throws if the method breaks down in double precision.
  virtual KrylovResult solve(const Field<double>& x, const Field<double>& b,
                             const KrylovControl& control) = 0;
};

/// Null if `m` is not to be had in the precision `inner`. The solver refers to `m`.
std::unique_ptr<KrylovSolver> make_krylov_solver(Krylov method, MixedOperator& m, Precision inner);

}  // namespace latko
