// Sources for a propagator, and the correlator of its solutions.
#pragma once

#include <latko/core/lattice/gauge_kind.hpp>
#include <latko/core/vector_ops.hpp>

namespace latko {

/// The origin, or with open boundaries the first site on which quarks do not vanish.
inline Coordinate usual_position(TimeBoundary boundary) {
  return {0, 0, 0, boundary == TimeBoundary::open ? 1 : 0};
}

/// Throws an InputError unless the position is on a lattice of that size.
void check_position(const Coordinate& position, const Coordinate& size);

/// Makes vector v zero but for a 1 in complex component `first_component` + v of the site
/// `position`. A spinor's component is spin × colours + colour.
void set_point_sources(const Field<double>& sources, const Coordinate& position,
                       int first_component = 0);

/// The same with a 1 on every site of the time slice `time`.
void set_wall_sources(const Field<double>& sources, int time, int first_component = 0);

/// Σ |S(x, t)|² over space, components and vectors, for each global time slice t.
Scalars pion_correlator(const Field<double>& solutions);

}  // namespace latko
