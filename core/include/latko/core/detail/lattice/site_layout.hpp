// The order of the sites of one rank's block of the lattice.
//
// The block is cut into equal sub-lattices with even extents, one for each SIMD lane; on a GPU
// there is a single one. A *cell* is a position in the sub-lattice, so it holds one site for
// each lane, all of one parity. Cells are numbered even first, then odd, and with x fastest
// within a parity. The neighbour of a cell is a cell, whose lanes are permuted where the step
// wraps around the sub-lattice. Lanes beyond `lanes` are empty and always hold zeros.
#pragma once

#include <latko/core/detail/device/fast_divisor.hpp>
#include <latko/core/detail/device/tile.hpp>
#include <latko/core/lattice/coordinate.hpp>
#include <latko/core/site_algebra.hpp>

namespace latko::detail {

/// Direction 2 mu is the step forward along mu, and 2 mu + 1 the step backward.
inline constexpr int kDirections = 2 * kDimensions;

/// A cell, and the first of the consecutive lanes that a kernel's lane type takes from it.
struct Site {
  int cell;
  int lane;
};

struct CellPosition {
  Coordinate x;  // within the sub-lattice
  int parity;
  int index;  // within the checkerboard
};

struct Step {
  int cell;
  bool wraps;
};

/// Up to three steps along one axis.
struct Leap {
  int cell;
  int layer;  // of sites beyond the sub-lattice's edge, from 0; negative if it stays inside
};

struct SiteLayout {
  using LaneTable = Array<int, kMaxLanes>;

  Coordinate extent;      // of the rank's block
  Coordinate sub_extent;  // of a sub-lattice
  int lanes;
  int cells;          // of one parity
  int parity_stride;  // cells, rounded up to whole tiles
  Array<FastDivisor, kDimensions - 1> row_length;
  Array<Coordinate, kMaxLanes> lane_origin;
  Array<LaneTable, kDimensions> lane_bits;  // a sub-lattice coordinate's share of the lane number
  Array<LaneTable, kDirections> next_lane;  // where a step that wraps arrives
  Array<LaneTable, kDirections> leaves_block;  // whether that step also leaves the rank's block

  LATKO_INLINE CellPosition position(int cell) const {
    CellPosition p{};
    p.parity = cell >= parity_stride ? 1 : 0;
    p.index = cell - p.parity * parity_stride;
    int rest = p.index;
    const int half_x = row_length[0].divide(rest);
    p.x[1] = row_length[1].divide(rest);
    p.x[2] = row_length[2].divide(rest);
    p.x[3] = rest;
    p.x[0] = 2 * half_x + ((p.x[1] + p.x[2] + p.x[3] + p.parity) & 1);
    return p;
  }

  /// Between the checkerboard indices of cells that are neighbours along y, z or t.
  LATKO_INLINE int stride(int mu) const {
    int product = 1;
    LATKO_UNROLL
    for (int nu = 0; nu < kDimensions - 1; ++nu) product *= nu < mu ? row_length[nu].divisor() : 1;
    return product;
  }

  LATKO_INLINE Step step(const CellPosition& from, int direction) const {
    const int mu = direction / 2;
    const bool forward = direction % 2 == 0;
    const bool wraps = from.x[mu] == (forward ? sub_extent[mu] - 1 : 0);
    int move = 0;
    if (mu == 0) {
      // Two neighbouring sites of a row share a checkerboard index.
      const int is_odd = from.x[0] & 1;
      const int around = row_length[0].divisor() - 1;
      move = forward ? (wraps ? -around : is_odd) : (wraps ? around : is_odd - 1);
    } else {
      move = wraps ? stride(mu) * (1 - sub_extent[mu]) : stride(mu);
      if (!forward) move = -move;
    }
    return {(1 - from.parity) * parity_stride + from.index + move, wraps};
  }

  /// For an odd number of steps. Three wrap twice around a sub-lattice of extent 2.
  LATKO_INLINE Leap leap(const CellPosition& from, int direction, int steps) const {
    const int mu = direction / 2;
    const int length = sub_extent[mu];
    const bool forward = direction % 2 == 0;
    const int layer = (forward ? from.x[mu] - length : -1 - from.x[mu]) + steps;
    const int distance = steps - (layer >= 0 ? length : 0) - (layer >= length ? length : 0);
    const int move = forward ? distance : -distance;
    return {(1 - from.parity) * parity_stride + from.index +
                (mu == 0 ? ((from.x[0] & 1) + move) >> 1 : move * stride(mu)),
            layer};
  }

  /// The first lane to read from the cell `to`. A part of the lanes always maps to one part,
  /// because the highest bit of the lane number is the lowest of some sub-lattice coordinate.
  template <class V>
  LATKO_INLINE Site neighbor(const Site& from, const Step& to,
                             [[maybe_unused]] int direction) const {
    if constexpr (kMaxLanes > kWidthOf<V>) {
      if (to.wraps) return {to.cell, next_lane[direction][from.lane] & -kWidthOf<V>};
    }
    return {to.cell, from.lane};
  }

  /// Moves what was read at `neighbor` into the lanes of the sites that it is next to.
  template <class Value>
  LATKO_INLINE void align_lanes([[maybe_unused]] Value& value, [[maybe_unused]] const Site& from,
                                [[maybe_unused]] const Step& to,
                                [[maybe_unused]] int direction) const {
    if constexpr (kWidthOf<LaneOf<Value>> != 1) {
      if (to.wraps) shuffle_all(value, &next_lane[direction][from.lane]);
    }
  }

  /// For each lane, whether the step leaves the rank's block, as a condition for `?:`.
  template <class V>
  LATKO_INLINE auto leaves([[maybe_unused]] const Site& from, const Step& to,
                           [[maybe_unused]] int direction) const {
    if constexpr (kMaxLanes == 1) {
      return to.wraps;
    } else {
      const auto outer = load_lanes<LaneIndices<V>>(&leaves_block[direction][from.lane]);
      return (to.wraps ? outer : LaneIndices<V>{}) != 0;
    }
  }

  /// The cell's index among those of its parity on a face normal to mu.
  LATKO_INLINE int face_index(const CellPosition& p, int mu) const {
    int index = 0;
    LATKO_UNROLL
    for (int nu = kDimensions - 1; nu >= 0; --nu) {
      if (nu != mu) index = index * sub_extent[nu] + p.x[nu];
    }
    return index / 2;
  }

  /// Where one lane of a cell lies in the rank's block.
  LATKO_INLINE Coordinate coordinate(const Site& site) const {
    if constexpr (kMaxLanes == 1) {
      return position(site.cell).x;
    } else {
      return position(site.cell).x + lane_origin[site.lane];
    }
  }

  LATKO_INLINE Site site_at(Coordinate x) const {
    int lane = 0;
    if constexpr (kMaxLanes > 1) {
      for (int mu = 0; mu < kDimensions; ++mu) {
        lane += lane_bits[mu][x[mu] / sub_extent[mu]];
        x[mu] %= sub_extent[mu];
      }
    }
    const int parity = (x[0] + x[1] + x[2] + x[3]) & 1;
    return {parity * parity_stride + static_cast<int>(index_of(x, sub_extent) / 2), lane};
  }
};

/// One in the first `lanes` lanes, and zero in the empty ones.
template <class V>
LATKO_INLINE V ones_in_lanes(int lanes) {
  V ones{};
  for (int i = 0; i < kWidthOf<V> && i < lanes; ++i) set_lane(ones, i, 1);
  return ones;
}

/// Cuts a block into as many sub-lattices as its extents and the lanes allow. Dimensions that
/// exchange halos are cut last, so that their faces travel as whole vectors where they can.
SiteLayout make_site_layout(const Coordinate& extent, const Array<bool, kDimensions>& has_halo);

}  // namespace latko::detail
