#pragma once

#include <algorithm>
#include <cmath>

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

  /// The λ below `low` at which p(λ) = value ≥ 1.
  double invert(double value) const {
    return (high_ + low_ - (high_ - low_) * std::cosh(std::acosh(value) / degree_)) / 2;
  }

  void apply(const Field<double>& out, const Field<double>& in) {
    const double shift = argument(0);
    const double slope = -2 / (high_ - low_);
    Field<double> older = older_.like(in);
    Field<double> newer = newer_.like(in);
    copy(older, in);
    a_.apply(newer, in, Dagger::no);
    axpby(newer, shift, in, slope);
    for (int n = 2; n <= degree_; ++n) {
      a_.apply(out, newer, Dagger::no);
      axpby(older, 2 * slope, out, -1);
      axpby(older, 2 * shift, newer, 1);
      std::swap(older, newer);
    }
    copy(out, newer);
  }

 private:
  static constexpr double kGain = 1000;
  static constexpr double kLargestDegree = 400;

  double argument(double lambda) const { return (high_ + low_ - 2 * lambda) / (high_ - low_); }

  LinearOperator<double>& a_;
  double low_;
  double high_;
  int degree_;
  Scratch<double> older_;
  Scratch<double> newer_;
};

}  // namespace latko::detail
