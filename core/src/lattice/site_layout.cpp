#include <latko/core/detail/lattice/site_layout.hpp>

#include <utility>

namespace latko::detail {
namespace {

/// The dimension to halve next, or -1 if none would keep an even extent.
int dimension_to_cut(const Coordinate& sub_extent, const Array<bool, kDimensions>& has_halo) {
  const auto merit = [&](int mu) { return std::pair(!has_halo[mu], sub_extent[mu]); };
  int best = -1;
  for (int mu = kDimensions - 1; mu >= 0; --mu) {
    if (sub_extent[mu] % 4 == 0 && (best < 0 || merit(mu) > merit(best))) best = mu;
  }
  return best;
}

void cut_into_lanes(SiteLayout& layout, const Array<bool, kDimensions>& has_halo) {
  layout.sub_extent = layout.extent;
  for (layout.lanes = 1; 2 * layout.lanes <= kMaxLanes; layout.lanes *= 2) {
    const int mu = dimension_to_cut(layout.sub_extent, has_halo);
    if (mu < 0) break;
    layout.sub_extent[mu] /= 2;
    for (int lane = 0; lane < layout.lanes; ++lane) {
      layout.lane_origin[layout.lanes + lane] =
          shifted(layout.lane_origin[lane], mu, layout.sub_extent[mu], layout.extent);
    }
  }
  for (int lane = 0; lane < layout.lanes; ++lane) {
    const Coordinate& origin = layout.lane_origin[lane];
    for (int mu = 0; mu < kDimensions; ++mu) {
      const bool on_axis = origin[mu] == origin[0] + origin[1] + origin[2] + origin[3];
      if (on_axis) layout.lane_bits[mu][origin[mu] / layout.sub_extent[mu]] = lane;
    }
  }
}

void connect_lanes(SiteLayout& layout) {
  for (int direction = 0; direction < kDirections; ++direction) {
    const int mu = direction / 2;
    const int distance = direction % 2 == 0 ? layout.sub_extent[mu] : -layout.sub_extent[mu];
    for (int lane = 0; lane < kMaxLanes; ++lane) {
      layout.next_lane[direction][lane] = lane;
      if (lane >= layout.lanes) continue;
      const Coordinate& origin = layout.lane_origin[lane];
      const Coordinate next = shifted(origin, mu, distance, layout.extent);
      layout.next_lane[direction][lane] = layout.site_at(next).lane;
      layout.leaves_block[direction][lane] = next[mu] != origin[mu] + distance ? 1 : 0;
    }
  }
}

}  // namespace

SiteLayout make_site_layout(const Coordinate& extent, const Array<bool, kDimensions>& has_halo) {
  SiteLayout layout{};
  layout.extent = extent;
  cut_into_lanes(layout, has_halo);
  layout.cells = static_cast<int>(volume_of(layout.sub_extent) / 2);
  layout.parity_stride = (layout.cells + kTileCells - 1) / kTileCells * kTileCells;
  layout.row_length = {FastDivisor(layout.sub_extent[0] / 2), FastDivisor(layout.sub_extent[1]),
                       FastDivisor(layout.sub_extent[2])};
  connect_lanes(layout);
  return layout;
}

}  // namespace latko::detail
