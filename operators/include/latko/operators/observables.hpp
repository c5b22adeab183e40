#pragma once

#include <complex>

#include <latko/core/gauge_field.hpp>
#include <latko/core/vector_ops.hpp>

namespace latko {
namespace detail {
class Ghosts;
}

/// tr[U_t(x,0) … U_t(x,Lt−1)] / N, averaged over space.
std::complex<double> polyakov_loop(const GaugeField& gauge);

/// A number for each global time.
struct GaugeSlices {
  Scalars topological_charge;  ///< the sum over the slice
  Scalars energy_density;      ///< the mean over it
  Scalars plaquette_energy;    ///< the same, with half of each plaquette that leaves the slice
};

/// Of the clover field strength F of clover_term.hpp, which keeps its trace, and is zero on open
/// ends. With those, the means are over the middle half of the time slices.
struct FieldStrengthSums {
  double topological_charge;  ///< −1/(4π²) Σ_x tr(F_xy F_zt − F_xz F_yt + F_xt F_yz)
  double energy_density;      ///< the mean of −Σ_{μ<ν} tr F_μν F_μν
  double plaquette_energy;    ///< the mean of 2 Σ_{μ<ν} Re tr(1 − U_P)
  GaugeSlices slices;
};

/// A caller that keeps `buffers` spares later calls their allocation.
FieldStrengthSums field_strength_sums(const GaugeField& gauge,
                                      std::shared_ptr<detail::Ghosts> buffers = nullptr);

}  // namespace latko
