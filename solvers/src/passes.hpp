// A solve makes passes: it iterates on the defect, and then recomputes that from the solution.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <latko/solvers/krylov.hpp>

namespace latko::detail {

// Aiming a little low keeps rounding from leaving the true residual just above the tolerance.
inline constexpr double kMargin = 0.98;
// One pass cannot lower a residual by more than this. A tighter tolerance takes further passes.
inline constexpr double kLargestPassFall = 1e-15;
// A pass that does not cut the true residual by this much has hit the limit of rounding.
inline constexpr double kLeastGain = 0.7;

template <class T>
T largest(const std::vector<T>& values) {
  return *std::max_element(values.begin(), values.end());
}

inline Precision next_above(Precision precision) {
  return static_cast<Precision>(static_cast<int>(precision) + 1);
}

/// A solver in the lowest precision from `precision` up that the operator has, which it sets.
inline std::unique_ptr<KrylovSolver> make_from(Precision& precision, Krylov method,
                                               MixedOperator& m) {
  for (;; precision = next_above(precision)) {
    if (auto solver = make_krylov_solver(method, m, precision)) return solver;
  }
}

inline void check_reliable_delta(double delta) {
  require(delta > 0 && delta < 1, "the reliable delta must lie between 0 and 1, not ", delta);
}

inline void check_limits(double tolerance, int max_iterations, double reliable_delta) {
  require(tolerance > 0 && std::isfinite(tolerance),
          "the tolerance must be a positive number, not ", tolerance);
  require(max_iterations >= 0, "the iteration limit must not be negative");
  check_reliable_delta(reliable_delta);
}

/// |b|² of each source.
inline Scalars finite_norms(const Field<double>& sources) {
  Scalars norms = norm2(sources);
  for (int v = 0; v < sources.vectors(); ++v)
    require(std::isfinite(norms[v]), "source ", v, " holds a number that is not finite");
  return norms;
}

/// |defect| / |b| from their squares. A zero source has none.
inline double relative_residual(double defect_norm, double source_norm) {
  return source_norm > 0 ? std::sqrt(defect_norm / source_norm) : 0;
}

}  // namespace latko::detail
