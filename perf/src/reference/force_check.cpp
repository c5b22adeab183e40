#include <latko/perf/detail/force_check.hpp>

#include <cmath>
#include <numeric>

#include <latko/core/vector_ops.hpp>
#include <latko/operators/gauge/momenta.hpp>

namespace latko::detail {

double force_error(const GaugeField& gauge, const ActionFunction& action,
                   const ForceFunction& force, double step) {
  const Field<double> direction(gauge.geometry(), gauge.links().shape(), "direction");
  const Field<double> kicked(gauge.geometry(), gauge.links().shape(), "force");
  draw_momenta(direction, {7});
  force(ForceTarget::kick(kicked, 1, gauge), gauge);
  Scalars products;
  real_dot(products, direction, kicked);

  const GaugeField moved(gauge.geometry(), gauge.kind());
  const auto action_at = [&](double time) {
    copy(moved.links(), gauge.links());
    move_links(moved, direction, time);
    return action(moved);
  };
  double slope = 0;
  for (const auto& [steps, weight] :
       {std::pair(-2, 1), std::pair(-1, -8), std::pair(1, 8), std::pair(2, -1)})
    slope += weight * action_at(steps * step) / (12 * step);
  return std::abs(slope + std::accumulate(products.begin(), products.end(), 0.0)) /
         std::sqrt(2 * kinetic_energy(kicked));
}

}  // namespace latko::detail
