// Reads a field a few steps away from a site, in any direction, on a periodic block.
#pragma once

#include <latko/core/detail/lattice/field_access.hpp>

namespace latko::detail {

/// `steps` along mu. Unlike indexing, this keeps the coordinate in registers for a run-time mu.
LATKO_INLINE Coordinate along(int mu, int steps) {
  return {mu == 0 ? steps : 0, mu == 1 ? steps : 0, mu == 2 ? steps : 0, mu == 3 ? steps : 0};
}

inline constexpr int kAnyDistance = 0;

/// The sites at a displacement from those of a lane type V. Along each axis it may be up to
/// 2 × Wraps steps, as a sub-lattice can be as short as 2, or of any length for kAnyDistance.
template <class V, int Wraps = 1>
class Displaced {
 public:
  LATKO_INLINE Displaced(const SiteLayout& layout, const CellPosition& from, int first_lane,
                         const Coordinate& displacement) {
    for (int i = 0; i < kWidthOf<V>; ++i) lanes_[i] = first_lane + i;
    Coordinate x = from.x + displacement;
    int index = 0;
    LATKO_UNROLL
    for (int mu = kDimensions - 1; mu >= 0; --mu) {
      LATKO_UNROLL
      for (int turn = 0; turn != Wraps; ++turn) wrap(layout, mu, x[mu]);
      while (Wraps == kAnyDistance && (x[mu] < 0 || x[mu] >= layout.sub_extent[mu]))
        wrap(layout, mu, x[mu]);
      index = index * layout.sub_extent[mu] + x[mu];
    }
    const int parity = (x[0] + x[1] + x[2] + x[3]) & 1;
    site_ = {parity * layout.parity_stride + (index >> 1), lanes_[0] & -kWidthOf<V>};
  }

  template <class Value, class T>
  LATKO_INLINE Value load(const FieldAccess<T>& field, int member) const {
    auto value = field.template load<Value>(site_, member);
    if (kWidthOf<V> != 1 && wraps_) shuffle_all(value, lanes_.elements);
    return value;
  }

  /// Whether the way leads over the edge of a sub-lattice.
  LATKO_INLINE bool wraps() const { return wraps_; }

 private:
  LATKO_INLINE void wrap(const SiteLayout& layout, int mu, int& x) {
    const int extent = layout.sub_extent[mu];
    const bool below = x < 0;
    const bool above = x >= extent;
    x += (below ? extent : 0) - (above ? extent : 0);
    wraps_ |= below || above;
    if constexpr (kMaxLanes > 1) {
      if (!below && !above) return;
      for (int& lane : lanes_.elements) lane = layout.next_lane[2 * mu + (below ? 1 : 0)][lane];
    }
  }

  Site site_{};
  bool wraps_ = false;
  Array<int, kWidthOf<V>> lanes_{};
};

}  // namespace latko::detail
