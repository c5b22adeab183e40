#include <latko/hmc/gauge_action.hpp>

#include <cmath>

#include <latko/operators/action.hpp>

namespace latko {

void check_gauge_action(const GaugeActionParameters& parameters, GaugeKind kind) {
  const bool is_one_loop = parameters.kind == GaugeActionKind::one_loop_symanzik;
  if (is_one_loop && kind != GaugeKind(3))
    throw KeyError("action", "one-loop-symanzik is for SU(3), with periodic time");
  if (parameters.c_g != 1 && !kind.is_open())
    throw KeyError(
        "c_g",
        "'c_g' is for open boundaries; in a run file, give boundary = \"open\" in [lattice]");
  if (!std::isfinite(parameters.c_g) || parameters.c_g <= 0)
    throw KeyError("c_g", "'c_g' must be a positive number");
  if (!is_one_loop && parameters.u0 != 1)
    throw KeyError("u0", "'u0' is for the action one-loop-symanzik");
}

Loops loop_weights(const GaugeActionParameters& parameters) {
  const double beta = parameters.beta;
  detail::require(std::isfinite(beta), "beta is not a finite number");
  if (parameters.kind == GaugeActionKind::one_loop_symanzik) {
    const double u0 = parameters.u0;
    detail::require(u0 > 0 && std::isfinite(u0), "u0 must be a positive number, not {}", u0);
    const double nf = parameters.flavors;
    return {beta, -beta * (1 - (0.6264 - 1.1746 * nf) * std::log(u0)) / (20 * u0 * u0),
            beta * (0.0433 - 0.0156 * nf) * std::log(u0) / (u0 * u0)};
  }
  double c1 = 0;
  if (parameters.kind == GaugeActionKind::symanzik) c1 = -1.0 / 12;
  if (parameters.kind == GaugeActionKind::iwasaki) c1 = -0.331;
  if (parameters.kind == GaugeActionKind::dbw2) c1 = -1.4067;
  return {beta * (1 - 8 * c1), beta * c1};
}

double GaugeAction::action(const GaugeField& gauge) {
  const Loops means = loops_.means(gauge, weights_);
  const Loops counts = loops_.counts(gauge);
  return counts.plaquette * weights_.plaquette * (1 - means.plaquette) +
         counts.rectangle * weights_.rectangle * (1 - means.rectangle) +
         counts.twisted * weights_.twisted * (1 - means.twisted);
}

}  // namespace latko
