#pragma once

#include "matrix_function.hpp"

namespace latko::detail {

enum class NewtonGoal { inverse, root, inverse_root, sign };

/// The function is `factor` × `matrix`.
template <class T>
struct NewtonResult {
  BlockMatrix<T> matrix;
  double factor = 1;
  int iterations = 0;
  double error = 0;
  /// Of the argument, from the number of iterations. It is a few times too high.
  double condition = 1;
};

/// For a Hermitian triangle, which errors call by its `name`, and an effective filter. The result
/// is a triangle too.
template <class T>
NewtonResult<T> newton_schulz(NewtonGoal goal, const char* name, const BlockMatrix<T>& matrix,
                              double filter, double tolerance, Iteration& iteration);

/// Throws if rounding alone, times the condition, would be more than the error that is allowed.
template <class T>
void require_digits_for(const char* name, double condition, double allowed, const char* cure) {
  require(0.1 * condition * kRounding<T> <= allowed,
          "{} has a condition of about {:.1g}, which leaves too few digits; {}{}", name, condition,
          cure, std::is_same_v<T, float> ? ", or take double precision" : "");
}

}  // namespace latko::detail
