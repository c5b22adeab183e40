#pragma once

#include <cmath>

#include <latko/core/detail/lattice/open_ends.hpp>
#include <latko/operators/hop/hop_options.hpp>

namespace latko::detail {

/// The phases that a fermion's hop takes, by the global position of its site. Open ends give 0.
struct LinkPhases {
  Coordinate origin;
  Coordinate size;
  Array<Complex<double>, kDimensions> boundary{};
  OpenEnds ends;

  LinkPhases(const Geometry& geometry, const BoundaryPhases& phases,
             TimeBoundary in_time = TimeBoundary::periodic)
      : origin(geometry.origin()), size(geometry.size()), ends(geometry, in_time) {
    for (int mu = 0; mu < kDimensions; ++mu) {
      require(std::isfinite(std::abs(phases[mu])), "a boundary phase is not a finite number");
      boundary[mu] = {phases[mu].real(), phases[mu].imag()};
    }
  }

  /// Of up to three steps in a direction from a site of the block, which cross the edge at most
  /// twice.
  LATKO_INLINE Complex<double> of_boundary(const Coordinate& local, int direction,
                                           int steps) const {
    if (!ends.lets_quarks_step(local[kTime], direction)) return {0, 0};
    const int mu = direction / 2;
    const bool forward = direction % 2 == 0;
    int beyond = 0;
    LATKO_UNROLL
    for (int nu = 0; nu < kDimensions; ++nu) {
      const int x = origin[nu] + local[nu];
      if (nu == mu) beyond = steps + (forward ? x - size[nu] : -1 - x);
    }
    if (beyond < 0) return {1, 0};
    const Complex<double> phase = forward ? boundary[mu] : conj(boundary[mu]);
    return beyond < size[mu] ? phase : phase * phase;
  }

  /// η_μ(x)
  LATKO_INLINE double staggered_sign(const Coordinate& local, int mu) const {
    int exponent = 0;
    LATKO_UNROLL
    for (int nu = 0; nu < kDimensions; ++nu) {
      if (mu != kTime && (nu < mu || nu == kTime)) exponent += origin[nu] + local[nu];
    }
    return exponent % 2 == 0 ? 1 : -1;
  }
};

/// `value(x)` for the position x in the block of each lane.
template <class V, class Function>
LATKO_INLINE Complex<V> for_each_lane(const SiteLayout& layout, const CellPosition& position,
                                      const Site& site, const Function& value) {
  Complex<V> result{};
  for (int lane = 0; lane < kWidthOf<V>; ++lane) {
    const Complex<double> z =
        value(kMaxLanes == 1 ? position.x : position.x + layout.lane_origin[site.lane + lane]);
    set_lane(result.re, lane, z.re);
    set_lane(result.im, lane, z.im);
  }
  return result;
}

}  // namespace latko::detail
