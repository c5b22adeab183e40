#pragma once

#include <latko/core/detail/lattice/site_layout.hpp>

namespace latko::detail {

/// The rank's own sites within a padded block.
struct Interior {
  Coordinate margin;
  Coordinate size;

  /// Zeroes the lanes that are ghosts, so that a sum counts each site once.
  template <class V>
  LATKO_INLINE V mask(V value, const SiteLayout& layout, const Site& site) const {
    for (int lane = 0; lane < kWidthOf<V>; ++lane) {
      const Coordinate x = layout.coordinate({site.cell, site.lane + lane});
      bool outside = false;
      LATKO_UNROLL
      for (int mu = 0; mu < kDimensions; ++mu)
        outside |= x[mu] < margin[mu] || x[mu] >= margin[mu] + size[mu];
      if (outside) set_lane(value, lane, 0);
    }
    return value;
  }
};

}  // namespace latko::detail
