// Krylov solvers for M x = b, for each vector of a set at once. A vector that has converged leaves
// the set, and costs no more time.
//
// A solver takes fields in the precision X of its operator M. Given `sloppy`, the same operator in
// a lower precision T, it iterates with that and makes *reliable updates*: whenever a residual has
// fallen by the factor `reliable_delta`, the steps so far are added to x, and the residual is
// recomputed with M. CG and BiCGStab keep their search direction, so this costs few iterations.
//
// Solvers refer to their operators, which must outlive them.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include <latko/operators/linear_operator.hpp>

namespace latko {

struct KrylovControl {
  Scalars targets;  ///< vector v stops once |r|² ≤ targets[v]
  int max_iterations = 10000;
  double reliable_delta = 0.1;
  /// Called after each iteration, with the largest ratio of a residual to its target.
  std::function<void(int iteration, double excess)> on_iteration = nullptr;
  /// If not empty, vector v solves (M + shifts[v]) x = b. For CG on a positive operator only.
  Scalars shifts = {};
  /// In place of `targets`: each vector stops once |r| ≤ tolerance |b|.
  std::optional<double> tolerance = std::nullopt;
  bool has_guess = false;  ///< whether to start from what x holds, and not from zero
  /// Asked after each iteration, as `on_iteration` is. True ends the solve as a stall.
  std::function<bool(int iteration, double excess)> is_hopeless = nullptr;
  /// For CG in mixed precision: spend a few more work fields to keep rounding from bringing back
  /// low modes, which would cost many iterations at a light mass. A Solver does.
  bool guards_low_modes = false;
  /// Whether b is the residual that this solver's last call has left. CG and BiCGStab then keep
  /// their search directions, and so lose nothing by the break.
  bool continues = false;
};

struct KrylovResult {
  std::vector<int> iterations;  ///< of each vector
  int reliable_updates = 0;     ///< of all vectors together
  bool stalled = false;         ///< whether a vector was given up, as it got no further
};

/// It allocates its work fields once, for the largest set seen. An application can derive its own.
template <class X>
class KrylovSolver {
 public:
  virtual ~KrylovSolver() = default;

  /// It may overwrite b. A breakdown throws in double precision, and is a stall in the others.
  virtual KrylovResult solve(const Field<X>& x, const Field<X>& b,
                             const KrylovControl& control) = 0;
};

template <class X>
using UniqueSolver = std::unique_ptr<KrylovSolver<X>>;
template <class T>
using SharedOperator = std::shared_ptr<LinearOperator<T>>;

/// CG on M M† y = b with x = M† y, whose residual is that of M; or on M itself, if that is
/// Hermitian and positive definite.
template <class X, class T = X>
UniqueSolver<X> make_cg(LinearOperator<X>& m, bool is_positive = false,
                        LinearOperator<T>* sloppy = nullptr);

template <class X, class T = X>
UniqueSolver<X> make_bicgstab(LinearOperator<X>& m, LinearOperator<T>* sloppy = nullptr);

template <class T>
struct GcrOptions {
  /// Any approximation of M⁻¹. It need not be linear, or the same each time, so it can be a solver.
  SharedOperator<T> preconditioner = nullptr;
  int restart = 8;  ///< the iterations between restarts, up to 64; each takes two work fields
  /// A vector has stalled if the iterations of a cycle leave more of |r| than this, on average.
  double slowest_rate = 0.9999;
};

/// Flexible GCR. A reliable update restarts it, so with `sloppy` choose a small `reliable_delta`.
template <class X, class T = X>
UniqueSolver<X> make_gcr(LinearOperator<X>& m, GcrOptions<T> options = {},
                         LinearOperator<T>* sloppy = nullptr);

/// The solver as an approximation of M⁻¹, without a dagger. It starts from zero, and stops at the
/// relative tolerance or the iteration limit. A tolerance of 0 gives a fixed number of iterations.
template <class T>
SharedOperator<T> as_operator(UniqueSolver<T> solver, double tolerance, int max_iterations);

/// An operator of precision T, for fields of the higher precision X and of any size.
template <class X, class T>
SharedOperator<X> in_precision(SharedOperator<T> m);

/// A rough CG in the precision `inner`, to precondition GCR. Null if `m` lacks that precision.
SharedOperator<double> make_inner_cg(MixedOperator& m, Precision inner);

enum class Krylov {
  cg,           ///< on M M†, or on M if that `is_positive`
  cg_positive,  ///< on M, which must be Hermitian and positive definite
  bicgstab,
  gcr,  ///< in double precision, preconditioned by `make_inner_cg`
  // Only a Solver has these two.
  multigrid,
  automatic,  ///< it chooses, and moves on if that is too slow
};

/// As the program spells it.
const char* name_of(Krylov method);

/// One of the above, in a precision chosen at run time. Null if `m` lacks that precision.
UniqueSolver<double> make_krylov_solver(Krylov method, MixedOperator& m, Precision inner);

namespace detail {

/// GCR around a preconditioner of the precision `inner`. Null if that is null and not double.
UniqueSolver<double> make_outer_gcr(MixedOperator& m, GcrOptions<double> options, Precision inner);

/// The work fields that `guards_low_modes` takes for each vector.
int guard_fields(const FieldShape& shape);

inline void check_reliable_delta(double delta) {
  require(delta > 0 && delta < 1, "the reliable delta must lie between 0 and 1, not {}", delta);
}

}  // namespace detail
}  // namespace latko
