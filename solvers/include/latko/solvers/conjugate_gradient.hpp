#pragma once

#include <functional>

#include <latko/operators/linear_operator.hpp>

namespace latko {

/// Called after each iteration, with the largest ratio of a residual to its target.
using IterationCallback = std::function<void(int iteration, double excess)>;

/// Solves A x = b for each vector of a set at once. A vector that has converged leaves the set, and
/// costs no more time. The work fields are allocated once, and serve every solve.
template <class T>
class ConjugateGradient {
 public:
  /// Keeps a reference to `a`.
  explicit ConjugateGradient(PositiveOperator<T>& a) : a_(a) {}

  /// Starts from x = 0. `residual` holds b on entry and is used up. Vector v stops once its
  /// iterated residual has |r|² ≤ targets[v], or after `max_iterations`. Returns the iterations of
  /// each. Throws if A turns out not to be positive definite, or a residual is not finite.
  std::vector<int> solve(const Field<T>& x, const Field<T>& residual, const Scalars& targets,
                         int max_iterations, const IterationCallback& callback = {});

 private:
  PositiveOperator<T>& a_;
  detail::Scratch<T> direction_;
  detail::Scratch<T> product_;
};

}  // namespace latko
