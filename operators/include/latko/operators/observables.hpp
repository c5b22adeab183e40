#pragma once

#include <complex>

#include <latko/core/gauge_field.hpp>

namespace latko {
namespace detail {
class Ghosts;
}

/// tr[U_t(x,0) … U_t(x,Lt−1)] / N, averaged over space.
std::complex<double> polyakov_loop(const GaugeField& gauge);

/// Of the clover field strength F of clover_term.hpp, which keeps its trace.
struct FieldStrengthSums {
  double topological_charge;  ///< −1/(4π²) Σ_x tr(F_xy F_zt − F_xz F_yt + F_xt F_yz)
  double energy_density;      ///< the mean of −Σ_{μ<ν} tr F_μν F_μν
};

/// A caller that keeps `buffers` spares later calls their allocation.
FieldStrengthSums field_strength_sums(const GaugeField& gauge,
                                      std::shared_ptr<detail::Ghosts> buffers = nullptr);

}  // namespace latko
