// The two ends of a lattice with open boundaries in time, as kernels see them.
#pragma once

#include <latko/core/detail/lattice/site_layout.hpp>
#include <latko/core/geometry.hpp>
#include <latko/core/lattice/gauge_kind.hpp>

namespace latko::detail {

/// Its functions give 1 or 0 for each lane. A periodic lattice has no ends.
struct OpenEnds {
  bool is_open = false;
  // The times of the two slices in the rank's block, which they need not be in.
  int first = 0;
  int last = 0;

  OpenEnds() = default;
  OpenEnds(const Geometry& geometry, TimeBoundary boundary)
      : is_open(boundary == TimeBoundary::open),
        first(-geometry.origin()[kTime]),
        last(first + geometry.size()[kTime] - 1) {}

  /// Whether the site lies `depth` slices from an end.
  template <class V>
  LATKO_INLINE V at_end(const SiteLayout& layout, const Site& site, int depth = 0) const {
    return at<V>(layout, site, first + depth, last - depth);
  }

  /// Whether the link along mu exists.
  template <class V>
  LATKO_INLINE V has_link(const SiteLayout& layout, const Site& site, int mu) const {
    const V sites = ones_in_lanes<V>(layout.lanes);
    return mu == kTime ? sites - at<V>(layout, site, last, last) : sites;
  }

  /// Quarks vanish on both ends, so they take only the steps between other slices.
  LATKO_INLINE bool lets_quarks_step(int time, int direction) const {
    const int to = time + (direction / 2 != kTime ? 0 : 1 - direction % 2 * 2);
    return !is_open || (time > first && time < last && to > first && to < last);
  }

 private:
  template <class V>
  LATKO_INLINE V at(const SiteLayout& layout, const Site& site, int early, int late) const {
    V result{};
    for (int lane = 0; is_open && lane < kWidthOf<V> && lane < layout.lanes; ++lane) {
      const int time = layout.coordinate({site.cell, site.lane + lane})[kTime];
      set_lane(result, lane, time == early || time == late ? 1 : 0);
    }
    return result;
  }
};

}  // namespace latko::detail
