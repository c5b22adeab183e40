// A solve makes passes: it iterates on the defect, and then recomputes that from the solution.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <latko/core/detail/lattice/scaled_norm.hpp>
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
  require(delta > 0 && delta < 1, "the reliable delta must lie between 0 and 1, not {}", delta);
}

inline void check_limits(double tolerance, int max_iterations, double reliable_delta) {
  require(tolerance > 0, "the tolerance must be a positive number, not {}", tolerance);
  require(
      tolerance < 1,
      "the tolerance must be under 1, not {}; does its exponent lack a minus sign, as in 1e-10?",
      tolerance);
  require(max_iterations >= 0, "the iteration limit must not be negative");
  check_reliable_delta(reliable_delta);
}

/// The root of the sum of squares, for any size.
inline double norm_of(const Scalars& parts) {
  double norm = 0;
  for (const double part : parts) norm = std::hypot(norm, part);
  return norm;
}

inline void scale_vector(const Field<double>& y, double factor) {
  if (factor != 1) axpby(y, 0, y, factor);
}

/// Iterations take squares. So a vector of an extreme norm is divided by this power of two for
/// them.
inline double unit_for(double norm) {
  const bool is_ordinary = norm == 0 || (norm > 1e-30 && norm < 1e30);
  return is_ordinary ? 1 : std::ldexp(1.0, std::clamp(std::ilogb(norm), -1000, 1000));
}

/// |b| of each source, for any size.
inline Scalars finite_norms(const Field<double>& sources) {
  Scalars norms = norm2(sources);
  for (int v = 0; v < sources.vectors(); ++v) {
    const double scale = scale_for(norms[v]);
    if (scale != 1) norms[v] = scaled_norm2(sources.vector(v), scale);
    norms[v] = std::sqrt(norms[v]) / scale;
    require(std::isfinite(norms[v]), "source {} holds a number that is not finite", v);
  }
  return norms;
}

/// |defect| / |b| from their squares. A zero source has none.
inline double relative_residual(double defect_norm, double source_norm) {
  return source_norm > 0 ? std::sqrt(defect_norm / source_norm) : 0;
}

}  // namespace latko::detail
