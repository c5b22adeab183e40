// Gauge fixing takes the mean of Re tr U_μ(x) / N to a local maximum, where the divergence
// Δ(x) = Σ_μ TA[U_μ(x) − U_μ(x−μ)] vanishes.
#pragma once

#include <latko/core/gauge_field.hpp>

namespace latko {

/// In Coulomb gauge μ runs over space, and in Landau gauge over all four axes.
enum class GaugeCondition { coulomb, landau };

constexpr const char* name_of(GaugeCondition condition) {
  return condition == GaugeCondition::coulomb ? "Coulomb" : "Landau";
}

struct GaugeFixing {
  GaugeCondition condition = GaugeCondition::coulomb;
  double tolerance = 1e-14;  ///< on theta
  int max_iterations = 50000;
  double overrelaxation = 1.7;  ///< from 1 to under 2; large lattices gain from more
};

struct GaugeFixResult {
  double functional;  ///< the mean of Re tr U / N over the links concerned
  double theta;       ///< the mean of tr Δ Δ† / N; in Coulomb gauge, on the worst time slice
  int iterations;     ///< sweeps over all sites
};

/// Throws an InputError for options that `fix_gauge` would refuse.
void check_gauge_fixing(const GaugeFixing& fixing);

/// Transforms all links in place. If it misses the tolerance, it throws a ConvergenceError and
/// leaves them as they were.
GaugeFixResult fix_gauge(const GaugeField& gauge, const GaugeFixing& fixing);

}  // namespace latko
