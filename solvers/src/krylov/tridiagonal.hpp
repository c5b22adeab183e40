#pragma once

#include <algorithm>
#include <cmath>

#include <latko/solvers/multi_shift.hpp>

namespace latko::detail {

/// The Lanczos matrix that the coefficients of a CG imply.
class Tridiagonal {
 public:
  /// Empties it, and makes room for this many steps.
  void start(int steps) {
    constexpr int kMostReserved = 100000;
    for (Scalars* list : {&diagonal_, &squares_}) {
      list->clear();
      list->reserve(std::min(steps, kMostReserved));
    }
    beta_over_alpha_ = 0;
  }

  void add_step(double alpha, double beta) {
    if (!(alpha > 0) || !std::isfinite(beta)) return;
    diagonal_.push_back(1 / alpha + beta_over_alpha_);
    squares_.push_back(beta / (alpha * alpha));
    beta_over_alpha_ = beta / alpha;
  }

  /// Its least and greatest eigenvalue, or zeros if it is empty.
  Spectrum extremes() const {
    if (diagonal_.empty()) return {};
    return {eigenvalue(0), eigenvalue(static_cast<int>(diagonal_.size()) - 1)};
  }

 private:
  /// Sturm's count: as many as the pivots of T − x are negative.
  int count_below(double x) const {
    int count = 0;
    double last = 0;
    for (std::size_t i = 0; i < diagonal_.size(); ++i) {
      const double pivot = diagonal_[i] - x - last;
      count += pivot < 0 ? 1 : 0;
      last = squares_[i] / pivot;
    }
    return count;
  }

  /// By bisection of its logarithm.
  double eigenvalue(int index) const {
    double high = 3 * *std::max_element(diagonal_.begin(), diagonal_.end());
    double low = 1e-20 * high;
    for (int i = 0; i < 45; ++i) {
      const double middle = std::sqrt(low * high);
      (count_below(middle) > index ? high : low) = middle;
    }
    return high;
  }

  Scalars diagonal_;
  Scalars squares_;             // of the entry that joins each row to the next
  double beta_over_alpha_ = 0;  // of the last step
};

}  // namespace latko::detail
