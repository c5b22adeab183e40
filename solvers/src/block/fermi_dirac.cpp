// The Fermi function f by cooling. With t = 2 f − 1 = tanh((μ − H) / 2 kT), halving the temperature
// and moving μ is the map
//
//   t → tanh(2 artanh t + d),
//
// which is so smooth on [−1, 1] that a short Chebyshev series gives it. The same terms give its
// trace for any d, so each step also puts μ where the occupation is right. The first t is a series
// in H, at a temperature as high as the spectrum is wide. Every t on the way is sparser than the
// last one, and the work grows as the logarithm of 1 / T.

#include <numeric>

#include <latko/core/profiler.hpp>

#include "chebyshev.hpp"
#include "occupation.hpp"

namespace latko::detail {
namespace {

template <class T>
class Cooling {
 public:
  /// For an X in [−1, 1], and t = tanh(offset − steepness X).
  Cooling(BlockMatrix<T> x, const OccupationProblem& problem, double steepness,
          Iteration& iteration)
      : t_(std::move(x)),
        order_(static_cast<double>(t_.layout().rows())),
        wanted_(2 * problem.occupied - order_),
        filter_(problem.filter),
        slack_((filter_ / 100 + 4 * kRounding<T>)*order_),
        steepness_(steepness),
        iteration_(iteration) {
    for (; steepness_ > kFirstSteepness; steepness_ /= 2) ++halvings_left_;
  }

  /// Returns f, and μ on the scale of X.
  Occupation<T> solve() {
    step(steepness_ + kFirstShift,
         [&](double x, double d) { return std::tanh(d - steepness_ * x); });
    for (double last_excess = HUGE_VAL;;) {
      const double excess = std::abs(std::real(trace(t_)) - wanted_);
      const bool is_right = excess <= slack_;
      iteration_.report("cooling", steps_, excess / 2);
      if (steps_ > kMostSteps)
        throw ConvergenceError("the chemical potential was not found; take a smaller filter");
      // With a gap, further cooling changes nothing.
      if (is_right && order_ - std::real(dot(t_, t_)) <= slack_) break;
      if (halvings_left_ > 0 && !lags_) {
        halve_temperature();
        continue;
      }
      if (!lags_ && (is_right || excess > last_excess / 2)) break;
      last_excess = lags_ ? HUGE_VAL : excess;
      step(kLargestShift / 2, [](double t, double d) { return std::tanh(std::atanh(t) + d); });
    }
    shift_diagonal(t_, 1);
    scale(t_, 0.5);
    return {std::move(t_), steps_, offset_ / steepness_};
  }

 private:
  static constexpr double kFirstSteepness = 2;
  static constexpr double kFirstShift = 3;
  // A larger one would need a longer series.
  static constexpr double kLargestShift = 2;
  static constexpr int kBasis = 6;
  static constexpr int kMostSteps = 400;

  void halve_temperature() {
    require(steepness_ * kRounding<T> <= allowed_error<T>(filter_, iteration_.tolerance()),
            "the temperature is too low for this precision to resolve the states at the chemical "
            "potential");
    --halvings_left_;
    steepness_ *= 2;
    offset_ *= 2;
    step(kLargestShift, [](double t, double d) { return std::tanh(2 * std::atanh(t) + d); });
  }

  /// Sets t = map(t, d), with the d up to `most` that brings its trace nearest to what is wanted.
  template <class Map>
  void step(double most, const Map& map) {
    // Each later halving doubles the errors of this step.
    const double filter = effective_filter<T>(std::ldexp(filter_, -halvings_left_ - 2));
    const ChebyshevBasis<T> basis(std::move(t_), kBasis, filter, iteration_);
    const std::vector<double> traces = basis.traces();
    const auto excess_at = [&](double d) {
      const std::vector<double> series =
          chebyshev_interpolation([&](double t) { return map(t, d); }, 2 * kBasis);
      return std::inner_product(series.begin(), series.end(), traces.begin(), -wanted_);
    };
    // In a gap the trace hardly depends on d, and noise must not move μ.
    double d = 0;
    if (std::abs(excess_at(0)) > slack_) {
      for (double stride = most / 2; stride > kRounding<double>; stride /= 2)
        d += excess_at(d) > 0 ? -stride : stride;
    }
    lags_ = std::abs(d) > 0.999 * most;
    offset_ += d;
    t_ = basis.sum(chebyshev_fit([&](double t) { return map(t, d); }, filter));
    ++steps_;
  }

  BlockMatrix<T> t_;
  double order_;
  double wanted_;  // tr t
  double filter_;
  double slack_;  // the noise of a trace
  double steepness_;
  Iteration& iteration_;
  double offset_ = 0;
  int halvings_left_ = 0;
  int steps_ = 0;
  bool lags_ = false;  // whether the last step could not move μ far enough
};

}  // namespace

template <class T>
Occupation<T> fermi_dirac(const BlockMatrix<T>& h, const OccupationProblem& problem,
                          double temperature, Iteration& iteration) {
  const Region region("Fermi-Dirac");
  // The margin serves a spectrum that is one point.
  const double centre = (problem.bounds.low + problem.bounds.high) / 2;
  const double radius = std::max(problem.bounds.high - centre, temperature / 16);
  require(std::isfinite(radius / temperature), "the temperature is too low for this precision");
  Occupation<T> result =
      Cooling<T>(mapped_to_unit_interval(h.clone(), {centre - radius, centre + radius}), problem,
                 radius / temperature / 2, iteration)
          .solve();
  result.chemical_potential = centre + radius * result.chemical_potential.value_or(0);
  return result;
}

#define LATKO_INSTANTIATE(T)                                                                  \
  template Occupation<T> fermi_dirac(const BlockMatrix<T>&, const OccupationProblem&, double, \
                                     Iteration&);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko::detail
