#include "tridiagonal.hpp"

#include "driver/passes.hpp"

namespace latko::detail {

void Tridiagonal::start(int steps) {
  constexpr int kMostReserved = 100000;
  for (Scalars* list : {&diagonal_, &squares_}) {
    list->clear();
    list->reserve(std::min(steps, kMostReserved));
  }
  carried_ = 0;
}

void Tridiagonal::add_step(double alpha, double beta) {
  if (!(alpha > 0) || !std::isfinite(beta)) return;
  diagonal_.push_back(1 / alpha + carried_);
  squares_.push_back(beta / (alpha * alpha));
  carried_ = beta / alpha;
}

/// Sturm's count: as many as the pivots of T − x are negative.
int Tridiagonal::count_below(double x) const {
  int count = 0;
  double last = 0;
  for (std::size_t i = 0; i < diagonal_.size(); ++i) {
    const double pivot = diagonal_[i] - x - last;
    count += pivot < 0 ? 1 : 0;
    last = squares_[i] / pivot;
  }
  return count;
}

Spectrum Tridiagonal::extremes() const {
  if (diagonal_.empty()) return {};
  const auto eigenvalue = [&](int index) {
    double high = 3 * largest(diagonal_);
    double low = 1e-20 * high;
    for (int i = 0; i < 45; ++i) {
      const double middle = std::sqrt(low * high);
      (count_below(middle) > index ? high : low) = middle;
    }
    return high;
  };
  return {eigenvalue(0), eigenvalue(static_cast<int>(diagonal_.size()) - 1)};
}

}  // namespace latko::detail
