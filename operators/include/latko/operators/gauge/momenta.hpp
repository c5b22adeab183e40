// The momenta of molecular dynamics: a traceless anti-Hermitian matrix Π on each link, in a field
// of `link_shape`. H = −½ Σ tr Π² + S, and dU/dτ = Π U.
//
// Only the part of Π in the group's Lie algebra moves a link, and only that gets kicks. The rest,
// like all of Π where open boundaries leave no link, adds a constant to H.
#pragma once

#include <latko/core/random.hpp>

namespace latko {

/// Draws them from exp(−H). It uses four streams.
void draw_momenta(const Field<double>& momenta, const RandomKey& key);

/// −½ Σ tr Π²
double kinetic_energy(const Field<double>& momenta);

/// The largest √tr(X† X) over the links of any field of `link_shape`. A NaN counts as infinite.
double largest_link_norm(const Field<double>& links);

/// U = exp(step Π) U
void move_links(const GaugeField& gauge, const Field<double>& momenta, double step);

}  // namespace latko
