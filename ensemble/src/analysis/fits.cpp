#include <latko/ensemble/fits.hpp>

#include <algorithm>
#include <cmath>

namespace latko {
namespace {

using Values = std::vector<double>;

/// y += a x
void add_multiple(Derived& y, double a, const Derived& x) {
  y.value += a * x.value;
  y.deviations.resize(x.deviations.size());
  for (std::size_t i = 0; i < x.deviations.size(); ++i) y.deviations[i] += a * x.deviations[i];
}

/// Without errors to go by, as for one configuration, the weights are equal.
Derived weighted_mean(const std::vector<Derived>& values, int first, int last) {
  Values weights;
  for (int t = first; t <= last; ++t) weights.push_back(std::pow(values[t].estimate().error, -2));
  if (!std::all_of(weights.begin(), weights.end(), [](double w) { return std::isfinite(w); }))
    weights.assign(weights.size(), 1);
  double total = 0;
  for (const double weight : weights) total += weight;
  Derived mean{0, {}};
  for (int t = first; t <= last; ++t) add_multiple(mean, weights[t - first] / total, values[t]);
  return mean;
}

bool agrees_with_later(const std::vector<Derived>& values, int time, int last, double errors = 2) {
  if (time >= last) return false;
  Derived difference = weighted_mean(values, time + 1, last);
  add_multiple(difference, -1, values[time]);
  return std::abs(difference.value) <= errors * difference.estimate().error;
}

/// The m for which cosh(m far) / cosh(m near) is the ratio, by bisection.
double cosh_mass(double ratio, double far, double near) {
  if (ratio <= 1 || !std::isfinite(ratio)) return NAN;
  const double target = std::log(ratio);
  double low = 0;
  double high = (target + std::log(2.0)) / (far - near);
  for (int i = 0; i < 56; ++i) {
    const double m = (low + high) / 2;
    const double log_ratio =
        m * (far - near) + std::log((1 + std::exp(-2 * m * far)) / (1 + std::exp(-2 * m * near)));
    (log_ratio < target ? low : high) = m;
  }
  return (low + high) / 2;
}

}  // namespace

Estimate Derived::estimate() const {
  if (!std::isfinite(value)) return {NAN, NAN, NAN};
  Estimate result = estimate_mean(deviations);
  result.mean = value;
  return result;
}

std::vector<Derived> derive(const std::vector<Values>& samples, const OfMeans& function) {
  // The derivative in the direction of a sample is taken over this share of the way to it.
  constexpr double kStep = 1e-4;
  if (samples.empty()) return {};
  const auto apply = [&](const Values& means) { return function ? function(means) : means; };
  Values means(samples[0].size(), 0.0);
  for (const Values& sample : samples) {
    for (std::size_t k = 0; k < means.size(); ++k)
      means[k] += sample[k] / static_cast<double>(samples.size());
  }
  std::vector<Derived> results;
  for (const double value : apply(means)) results.push_back({value, {}});
  for (const Values& sample : samples) {
    Values nearby = means;
    for (std::size_t k = 0; k < means.size(); ++k) nearby[k] += kStep * (sample[k] - means[k]);
    const Values changed = apply(nearby);
    for (std::size_t k = 0; k < results.size(); ++k)
      results[k].deviations.push_back((changed[k] - results[k].value) / kStep);
  }
  return results;
}

Values folded(const Values& correlator, int sign) {
  const std::size_t times = correlator.size();
  Values result(times);
  for (std::size_t t = 0; t < times; ++t)
    result[t] = (correlator[t] + sign * correlator[(times - t) % times]) / 2;
  return result;
}

Values cosh_masses(const Values& correlator, int step) {
  const int half = static_cast<int>(correlator.size()) / 2;
  Values masses;
  for (int t = 0; t + step <= half; ++t)
    masses.push_back(cosh_mass(correlator[t] / correlator[t + step], half - t, half - t - step));
  return masses;
}

Values log_masses(const Values& correlator, std::size_t count) {
  Values masses;
  for (std::size_t t = 0; t < count && t + 1 < correlator.size(); ++t)
    masses.push_back(std::log(correlator[t] / correlator[t + 1]));
  return masses;
}

int last_clear_time(const std::vector<Derived>& masses, int first) {
  int time = first;
  for (; time < static_cast<int>(masses.size()); ++time) {
    const Estimate mass = masses[time].estimate();
    if (std::isnan(mass.mean) || mass.mean <= 0 || 5 * mass.error > mass.mean) break;
  }
  return time - 1;
}

Plateau fit_constant(const std::vector<Derived>& values, int first, int last) {
  last = std::min(last, static_cast<int>(values.size()) - 1);
  if (first < 0 || first > last) return {{NAN, NAN, NAN}, first, last, false};
  return {weighted_mean(values, first, last).estimate(), first, last,
          agrees_with_later(values, first, last)};
}

Plateau find_plateau(const std::vector<Derived>& values, int first, int last) {
  last = std::min(last, static_cast<int>(values.size()) - 1);
  for (const double errors : {1, 2}) {
    for (int time = first; time < last; ++time) {
      if (!agrees_with_later(values, time, last, errors)) continue;
      return fit_constant(values, agrees_with_later(values, time + 1, last) ? time + 1 : time,
                          last);
    }
  }
  return fit_constant(values, std::max(first, last), last);
}

}  // namespace latko
