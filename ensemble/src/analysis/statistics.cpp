#include <latko/ensemble/statistics.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace latko {

Estimate estimate_mean(const std::vector<double>& series) {
  // Wolff's S: the assumed ratio of the exponential autocorrelation time to the integrated one.
  constexpr double kWolffS = 2;
  const auto n = static_cast<double>(series.size());
  const double mean = std::accumulate(series.begin(), series.end(), 0.0) / n;
  if (series.size() < 2) return {mean, NAN, NAN};
  const auto covariance = [&](std::size_t lag) {
    double sum = 0;
    for (std::size_t i = lag; i < series.size(); ++i)
      sum += (series[i] - mean) * (series[i - lag] - mean);
    return sum / static_cast<double>(series.size() - lag);
  };
  const double variance = covariance(0);
  if (variance == 0) return {mean, 0, 0.5};

  double time = 0.5;
  double window = 0;
  for (std::size_t lag = 1; 2 * lag < series.size(); ++lag) {
    time += covariance(lag) / variance;
    window = static_cast<double>(lag);
    if (time <= 0.5) break;
    const double decay = kWolffS / std::log((2 * time + 1) / (2 * time - 1));
    if (std::exp(-window / decay) < decay / std::sqrt(window * n)) break;
  }
  // Subtracting the series' own mean has lowered each covariance a little.
  time = std::max(time, 0.5) * (1 + (2 * window + 1) / n);
  return {mean, std::sqrt(2 * time * variance / n), time};
}

Estimate estimate_independent_mean(const std::vector<double>& values) {
  const auto n = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / n;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, values.size() < 2 ? NAN : std::sqrt(squares / (n * (n - 1))), 0.5};
}

std::size_t transient_of(const std::vector<double>& series) {
  std::size_t best = 0;
  double least = HUGE_VAL;
  double mean = 0;
  double squares = 0;
  for (std::size_t first = series.size(); first-- > 0;) {
    const auto n = static_cast<double>(series.size() - first);
    const double step = series[first] - mean;
    mean += step / n;
    squares += step * (series[first] - mean);
    if (2 * first > series.size() || squares / (n * n) > least) continue;
    least = squares / (n * n);
    best = first;
  }
  return best;
}

}  // namespace latko
