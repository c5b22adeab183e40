#pragma once

#include <algorithm>
#include <cmath>

#include <latko/core/detail/runtime/interrupt.hpp>
#include <latko/operators/linear_operator.hpp>

namespace latko::detail {

/// p(A) = T_n((high + low − 2 A) / (high − low)) stays within ±1 on [low, high], and grows quickly
/// below it. So it spreads the lowest eigenvalues out, and makes them the largest.
class Chebyshev {
 public:
  /// The degree makes p(0) about kGain. Much more, and the lowest modes drown the rest in rounding.
  Chebyshev(LinearOperator<double>& a, double low, double high)
      : a_(a),
        low_(low),
        high_(high),
        degree_(static_cast<int>(
            std::clamp(std::acosh(kGain) / std::acosh(argument(0)), 1.0, kLargestDegree))) {}

  double low() const { return low_; }

  /// p(λ) for a λ below `low`, and 1 for others.
  double at(double lambda) const {
    return std::cosh(degree_ * std::acosh(std::max(argument(lambda), 1.0)));
  }

  /// The λ below `low` at which p(λ) = value ≥ 1.
  double invert(double value) const {
    return (high_ + low_ - (high_ - low_) * std::cosh(std::acosh(value) / degree_)) / 2;
  }

  void apply(const Field<double>& out, const Field<double>& in) {
    const double shift = argument(0);
    const double slope = -2 / (high_ - low_);
    // Polynomial n is in field n mod 2.
    const Field<double> even = even_.like(in);
    const Field<double> odd = odd_.like(in);
    copy(even, in);
    a_.apply(odd, in, Dagger::no);
    axpby(odd, shift, in, slope);
    for (int n = 2; n <= degree_; ++n) {
      poll_(in.geometry().communicator());
      const Field<double>& older = n % 2 == 0 ? even : odd;
      const Field<double>& newer = n % 2 == 0 ? odd : even;
      a_.apply(out, newer, Dagger::no);
      axpby(older, 2 * slope, out, -1);
      axpby(older, 2 * shift, newer, 1);
    }
    copy(out, degree_ % 2 == 0 ? even : odd);
  }

 private:
  static constexpr double kGain = 1000;
  static constexpr double kLargestDegree = 400;

  double argument(double lambda) const { return (high_ + low_ - 2 * lambda) / (high_ - low_); }

  LinearOperator<double>& a_;
  double low_;
  double high_;
  int degree_;
  Scratch<double> even_;
  Scratch<double> odd_;
  InterruptPoll poll_;
};

}  // namespace latko::detail
