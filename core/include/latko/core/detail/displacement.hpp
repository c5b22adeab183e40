// Reads a field a few steps away from a site, in any direction, on a periodic block.
#pragma once

#include <latko/core/detail/field_access.hpp>

namespace latko::detail {

/// `steps` along mu. Unlike indexing, this keeps the coordinate in registers for a run-time mu.
LATKO_INLINE Coordinate along(int mu, int steps) {
  return {mu == 0 ? steps : 0, mu == 1 ? steps : 0, mu == 2 ? steps : 0, mu == 3 ? steps : 0};
}

/// The sites at a displacement of up to two steps along each axis from those of a lane type V.
template <class V>
class Displaced {
 public:
  LATKO_INLINE Displaced(const SiteLayout& layout, const CellPosition& from, int first_lane,
                         const Coordinate& displacement) {
    for (int i = 0; i < kWidthOf<V>; ++i) lanes_[i] = first_lane + i;
    Coordinate x = from.x + displacement;
    int index = 0;
    LATKO_UNROLL
    for (int mu = kDimensions - 1; mu >= 0; --mu) {
      const int extent = layout.sub_extent[mu];
      const bool below = x[mu] < 0;
      const bool above = x[mu] >= extent;
      x[mu] += (below ? extent : 0) - (above ? extent : 0);
      index = index * extent + x[mu];
      if constexpr (kMaxLanes > 1) {
        if (!below && !above) continue;
        permuted_ = true;
        for (int& lane : lanes_.elements) lane = layout.next_lane[2 * mu + (below ? 1 : 0)][lane];
      }
    }
    const int parity = (x[0] + x[1] + x[2] + x[3]) & 1;
    site_ = {parity * layout.parity_stride + (index >> 1), lanes_[0] & -kWidthOf<V>};
  }

  template <class Value, class T>
  LATKO_INLINE Value load(const FieldAccess<T>& field, int member) const {
    auto value = field.template load<Value>(site_, member);
    if (kWidthOf<V> != 1 && permuted_) shuffle_all(value, lanes_.elements);
    return value;
  }

 private:
  Site site_{};
  bool permuted_ = false;
  Array<int, kWidthOf<V>> lanes_{};
};

}  // namespace latko::detail
