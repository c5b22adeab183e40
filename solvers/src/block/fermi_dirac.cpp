// The Fermi function f by cooling. With t = 2 f − 1 = tanh((μ − H) / 2 kT), halving the temperature
// and moving μ is the map
//
//   t → tanh(2 artanh t + d),
//
// which is so smooth on [−1, 1] that a short Chebyshev series gives it. The same terms give its
// trace for any d, so each step also puts μ where the occupation is right. The first t is a series
// in H, at a temperature as high as the spectrum is wide. Every t on the way is sparser than the
// final one, and the work grows as the logarithm of 1 / T.

#include <numeric>
#include <utility>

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
        halvings_left_(halvings_to(kFirstSteepness, steepness)),
        steepness_(std::ldexp(steepness, -halvings_left_)),
        iteration_(iteration) {}

  /// Returns f, and μ on the scale of X.
  Occupation<T> solve() {
    const Map first = [&](double x, double d) { return std::tanh(d - steepness_ * x); };
    take_step(first, find_shift(first, steepness_ + kFirstShift));
    for (double last_excess = HUGE_VAL;;) {
      const double excess = std::abs(std::real(trace(t_)) - wanted_);
      const bool is_right = excess <= slack_;
      iteration_.report("cooling", steps_, excess / 2);
      if (steps_ > kMostSteps)
        throw ConvergenceError("the chemical potential was not found; take a smaller filter");
      // With a gap, further cooling changes nothing.
      if (is_right && order_ - std::real(dot(t_, t_)) <= slack_) break;
      if (halvings_left_ > 0) {
        try_to_halve_temperature();
        continue;
      }
      if (is_right || excess > last_excess / 2) break;
      const double d = find_shift(shifted, kLargestShift / 2);
      last_excess = std::abs(d) < kLargestShift / 4 ? excess : HUGE_VAL;
      take_step(shifted, d);
    }
    shift_diagonal(t_, 1);
    scale(t_, 0.5);
    return {std::move(t_), steps_, offset_ / steepness_};
  }

 private:
  using Map = std::function<double(double t, double d)>;

  static constexpr double kFirstSteepness = 2;
  static constexpr double kFirstShift = 3;
  // A larger one would need a longer series.
  static constexpr double kLargestShift = 2;
  static constexpr int kBasis = 6;
  static constexpr double kErrorOfHalving = 0.003;  // of a series of degree 2 kBasis
  static constexpr int kMostSteps = 400;

  static double shifted(double t, double d) { return std::tanh(std::atanh(t) + d); }
  static double halved(double t, double d) { return std::tanh(2 * std::atanh(t) + d); }

  void try_to_halve_temperature() {
    require(steepness_ * kRounding<T> <= allowed_error<T>(filter_, iteration_.tolerance()),
            "the temperature is too low for this precision to resolve the states at the chemical "
            "potential");
    const double d = find_shift(halved, kLargestShift, kErrorOfHalving);
    // A halving squares a small f. So if μ has far to go it goes first, or f would sink into the
    // noise.
    if (std::abs(d) > 0.999 * kLargestShift) return take_step(shifted, d / 2);
    steepness_ *= 2;
    offset_ *= 2;
    take_step(halved, d);
    --halvings_left_;
  }

  /// Each halving that is left doubles an error.
  double step_filter() const {
    return effective_filter<T>(std::ldexp(filter_, -halvings_left_ - 1));
  }

  /// Turns t into a basis. Returns the d up to `most` for which map(t, d) has the best trace.
  double find_shift(const Map& map, double most, double series_error = 0) {
    const std::vector<double> traces =
        basis_.emplace(std::move(t_), kBasis, step_filter(), iteration_).traces();
    const auto excess_at = [&](double d) {
      const std::vector<double> series =
          chebyshev_interpolation([&](double t) { return map(t, d); }, 2 * kBasis);
      return std::inner_product(series.begin(), series.end(), traces.begin(), -wanted_);
    };
    // In a gap the trace hardly depends on d, and neither noise nor the series' own error must move
    // μ. That error vanishes at t = ±1, so it goes as tr(1 − t²).
    const double doubt = slack_ + series_error * (traces[0] - traces[2]) / 2;
    double d = 0;
    if (std::abs(excess_at(0)) <= doubt) return d;
    for (int bit = 1; bit <= std::numeric_limits<double>::digits; ++bit)
      d += std::ldexp(excess_at(d) > 0 ? -most : most, -bit);
    return d;
  }

  /// Turns the basis into map(t, d).
  void take_step(const Map& map, double d) {
    const std::vector<double> series =
        chebyshev_fit([&](double t) { return map(t, d); }, step_filter());
    t_ = std::exchange(basis_, std::nullopt)
             .value()
             .sum(series);  // NOLINT(bugprone-unchecked-optional-access)
    offset_ += d;
    ++steps_;
  }

  BlockMatrix<T> t_;
  std::optional<ChebyshevBasis<T>> basis_;
  double order_;
  double wanted_;  // tr t
  double filter_;
  double slack_;  // the noise of a trace
  int halvings_left_;
  double steepness_;
  Iteration& iteration_;
  double offset_ = 0;
  int steps_ = 0;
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
