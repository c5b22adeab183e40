// The Newton-Schulz iteration drives R = 1 − Z Y to zero, from a scaled matrix A.
//
//   goal      start           step                              an eigenvalue r of R goes to
//   inverse   Y = A, Z = 1    Z ← (1 + R) Z                     r²
//   roots     Y = A, Z = 1    Z ← (1 + R/2) Z, Y ← Y (1 + R/2)  r² (3 + r) / 4
//   sign      Y = Z = A       the same, which keeps Y = Z       the same
//
// So r falls if it is under 1, and grows if it is over. The inverse of a matrix that is not
// positive starts from Z = A. Z and Y commute only up to noise, which would grow if they were
// forced to be Hermitian; so only the sign works on triangles.
//
// An error ε in the first steps changes the result by ε times the condition of A. So the steps take
// the filter divided by an assumed condition, and start again if the true one turns out higher.

#include "newton_schulz.hpp"

#include <latko/core/profiler.hpp>

#include "ritz_values.hpp"

namespace latko {
namespace detail {
namespace {

constexpr double kConditionStep = 100;

template <class T>
class NewtonSchulz {
 public:
  NewtonSchulz(NewtonGoal goal, const char* name, double tolerance, Iteration& iteration)
      : goal_(goal), name_(name), tolerance_(tolerance), iteration_(iteration) {}

  NewtonResult<T> solve(const BlockMatrix<T>& matrix, double filter) {
    const Spectrum spectrum = spectrum_of(matrix);
    const double top = std::max(-spectrum.bounds.low, spectrum.bounds.high);
    require(!is_root() || spectrum.ritz.low > -std::sqrt(kRounding<T>) * top,
            "{} is not positive definite: it has a negative eigenvalue", name_);
    require(top > 0, "{} is {}: it is zero", name_,
            is_root() ? "not positive definite" : "singular");
    starts_squared_ =
        goal_ == NewtonGoal::sign || (goal_ == NewtonGoal::inverse && spectrum.ritz.low <= 0);
    // The least Ritz value is too high, and so is the condition that the steps will show.
    const double guess =
        starts_squared_ || spectrum.ritz.low <= 0 ? 0 : 20 * top / spectrum.ritz.low;
    for (double assumed = std::max(kConditionStep, guess);;) {
      // A positive matrix starts with eigenvalues on both sides of 1.
      const double unit =
          starts_squared_ ? top : std::max(top / 1.5, (spectrum.bounds.low + top) / 2);
      // Completing a triangle copies it too.
      NewtonResult<T> result{goal_ == NewtonGoal::sign ? matrix.clone() : as_general(matrix)};
      scale(result.matrix, static_cast<T>(1 / unit));
      result.condition = top / unit;
      const Outcome outcome = iterate(result, inner_filter<T>(filter, assumed), assumed);
      if (outcome == Outcome::needs_finer_filter) assumed *= kConditionStep;
      if (outcome == Outcome::is_indefinite) starts_squared_ = true;
      if (outcome != Outcome::converged) continue;
      result.matrix = symmetrised(result.matrix);
      result.factor = std::pow(unit, power());
      result.iterations = iterations_;
      return result;
    }
  }

 private:
  enum class Outcome { converged, needs_finer_filter, is_indefinite };

  bool is_root() const { return goal_ == NewtonGoal::root || goal_ == NewtonGoal::inverse_root; }

  double power() const {
    if (is_root()) return goal_ == NewtonGoal::root ? 0.5 : -0.5;
    return goal_ == NewtonGoal::inverse ? -1 : 0;
  }

  /// By how much a step raises the least eigenvalue of A that has come near to 1.
  double gain() const {
    const double of_product = goal_ == NewtonGoal::inverse ? 2 : 2.25;
    return starts_squared_ ? std::sqrt(of_product) : of_product;
  }

  /// For a residual that has grown. It throws if no other start can help.
  Outcome cure_for_growth(double condition, double filter) const {
    const bool is_near_noise = condition * filter > 1e-3;
    if (is_near_noise && filter > kRounding<T>) return Outcome::needs_finer_filter;
    require(!is_root(), "{} is not positive definite: it has a negative eigenvalue{}", name_,
            is_near_noise ? ", or one too small for this precision" : "");
    require(!starts_squared_, "{} is singular as far as this precision can tell", name_);
    return Outcome::is_indefinite;
  }

  void require_above_noise(double condition, double filter) const {
    require(condition * filter < 1,
            "{} is {} as far as this precision can tell: it has an eigenvalue under {:.2g} of the "
            "largest{}",
            name_, is_root() ? "not positive definite" : "singular", 1 / condition,
            is_root() ? "; remove dependent basis functions" : "");
  }

  /// Replaces `result.matrix`, which is the scaled A, by its function.
  Outcome iterate(NewtonResult<T>& result, double filter, double assumed) {
    const double most_condition = filter > kRounding<T> ? assumed : HUGE_VAL;
    const double weight = goal_ == NewtonGoal::inverse ? 1 : 0.5;
    BlockMatrix<T>& y = result.matrix;
    std::optional<BlockMatrix<T>> own_z;
    if (goal_ != NewtonGoal::sign) own_z = starts_squared_ ? y.clone() : identity<T>(y.layout());
    BlockMatrix<T>& z = own_z ? *own_z : y;
    for (double last = HUGE_VAL;; last = result.error, ++iterations_) {
      BlockMatrix<T> residual = identity<T>(y.layout());
      iteration_.multiply(-1, z, y, 1, residual, filter);
      result.error = frobenius_norm(residual);
      iteration_.report("Newton-Schulz", iterations_, result.error);
      // Without noise the norm would at least be squared.
      if (result.error <= tolerance_ || (last < 0.5 && result.error > 1.5 * last * last)) break;
      if (!(result.error < 1.001 * last)) return cure_for_growth(result.condition, filter);
      if (result.error >= 0.5) {
        if (result.condition > most_condition) return Outcome::needs_finer_filter;
        require_above_noise(result.condition, filter);
        result.condition *= gain();
      }
      if (is_root()) iteration_.multiply(weight, y, residual, 1, y, filter);
      iteration_.multiply(weight, residual, z, 1, z, filter);
    }
    if (own_z && goal_ != NewtonGoal::root) y = std::move(*own_z);
    return Outcome::converged;
  }

  NewtonGoal goal_;
  const char* name_;
  double tolerance_;
  Iteration& iteration_;
  bool starts_squared_ = false;
  int iterations_ = 0;
};

template <class T>
MatrixFunction<T> newton_function(NewtonGoal goal, const BlockMatrix<T>& matrix,
                                  const FunctionOptions& given) {
  const FunctionOptions options = checked<T>(given);
  const char* name = "the matrix";
  const HermitianTiles<T> argument(name, matrix);
  Iteration iteration(options);
  const NewtonResult<T> found =
      newton_schulz(goal, name, argument.matrix, options.filter, options.tolerance, iteration);
  const double allowed = allowed_error<T>(options.filter, options.tolerance);
  require_digits_for<T>(name, found.condition, allowed, "shift its eigenvalues away from 0");
  const double error =
      found.error / std::sqrt(std::max(1.0, static_cast<double>(matrix.layout().rows())));
  if (error > allowed) {
    throw ConvergenceError(
        formatted("the iteration stalls at a relative error of {:.2g}, where {:.2g} is allowed; "
                  "take a smaller filter or a larger tolerance",
                  error, allowed));
  }
  return {
      argument.result(found.matrix, inner_filter<T>(options.filter, found.condition), found.factor),
      found.iterations, found.error, iteration.work()};
}

}  // namespace

template <class T>
NewtonResult<T> newton_schulz(NewtonGoal goal, const char* name, const BlockMatrix<T>& matrix,
                              double filter, double tolerance, Iteration& iteration) {
  const Region region("Newton-Schulz");
  if (matrix.layout().rows() == 0) return {matrix.clone()};
  return NewtonSchulz<T>(goal, name, tolerance, iteration).solve(matrix, filter);
}

}  // namespace detail

template <class T>
MatrixFunction<T> inverse(const BlockMatrix<T>& matrix, const FunctionOptions& options) {
  return detail::newton_function(detail::NewtonGoal::inverse, matrix, options);
}

template <class T>
MatrixFunction<T> square_root(const BlockMatrix<T>& matrix, const FunctionOptions& options) {
  return detail::newton_function(detail::NewtonGoal::root, matrix, options);
}

template <class T>
MatrixFunction<T> inverse_square_root(const BlockMatrix<T>& matrix,
                                      const FunctionOptions& options) {
  return detail::newton_function(detail::NewtonGoal::inverse_root, matrix, options);
}

template <class T>
MatrixFunction<T> sign(const BlockMatrix<T>& matrix, const FunctionOptions& options) {
  return detail::newton_function(detail::NewtonGoal::sign, matrix, options);
}

#define LATKO_INSTANTIATE(T)                                                                     \
  template detail::NewtonResult<T> detail::newton_schulz(                                        \
      NewtonGoal, const char*, const BlockMatrix<T>&, double, double, Iteration&);               \
  template MatrixFunction<T> inverse(const BlockMatrix<T>&, const FunctionOptions&);             \
  template MatrixFunction<T> square_root(const BlockMatrix<T>&, const FunctionOptions&);         \
  template MatrixFunction<T> inverse_square_root(const BlockMatrix<T>&, const FunctionOptions&); \
  template MatrixFunction<T> sign(const BlockMatrix<T>&, const FunctionOptions&);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
