#include <latko/comms/detail/halo.hpp>

namespace latko::detail {
namespace {

/// Lanes share a slot if their sub-lattices differ only along mu. Slots rise with the lanes.
void assign_slots(FaceLayout& faces, const SiteLayout& layout, int mu) {
  for (int lane = 0; lane < layout.lanes; ++lane) {
    Coordinate origin = layout.lane_origin[lane];
    origin[mu] = 0;
    const int twin = layout.site_at(origin).lane;
    faces.slot[mu][lane] = twin == lane ? faces.lanes[mu]++ : faces.slot[mu][twin];
  }
}

FaceLayout make_face_layout(const Geometry& geometry) {
  const SiteLayout& layout = geometry.layout();
  FaceLayout faces{};
  for (int mu = 0; mu < kDimensions; ++mu) {
    faces.has_halo[mu] = geometry.has_halo(mu);
    assign_slots(faces, layout, mu);
    const int cells = faces.has_halo[mu] ? layout.cells / layout.sub_extent[mu] : 0;
    for (const int direction : {2 * mu, 2 * mu + 1}) {
      faces.first_position[direction + 1] = faces.first_position[direction] + cells;
    }
  }
  return faces;
}

}  // namespace

Halo::Halo(const Geometry& geometry)
    : geometry_(geometry),
      faces_(make_face_layout(geometry)),
      exchange_(geometry.communicator(), geometry.halo_path()) {
  const SiteLayout& layout = geometry.layout();
  for (const int parity : {0, 1}) {
    interior_[parity].count = layout.cells;
    if (!is_needed()) continue;
    std::vector<int> interior;
    std::vector<int> boundary;
    std::vector<int> face_cells(faces_.first_position[kDirections]);
    for (int index = 0; index < layout.cells; ++index) {
      const CellPosition position = layout.position(parity * layout.parity_stride + index);
      bool on_surface = false;
      for (int direction = 0; direction < kDirections; ++direction) {
        if (!faces_.has_halo[direction / 2] || !layout.step(position, direction).wraps) continue;
        on_surface = true;
        // The neighbour in this direction finds the cell by a step in the opposite one.
        const int first = faces_.first_position[direction ^ 1];
        face_cells[first + layout.face_index(position, direction / 2)] = index;
      }
      (on_surface ? boundary : interior).push_back(index);
    }

    interior_[parity] = upload(interior);
    boundary_[parity] = upload(boundary);
    face_cells_[parity] = upload(face_cells);
  }
}

Halo::CellList Halo::upload(const std::vector<int>& indices) const {
  if (indices.empty()) return {};
  const Buffer buffer(geometry_.communicator(), "cell list", indices.size() * sizeof(int));
  copy_bytes(Route::host_to_device, buffer.data(), indices.data(), buffer.bytes());
  return {buffer, static_cast<int>(indices.size())};
}

SiteRange Halo::range(const Array<CellList, 2>& lists, Parity parity, int members) const {
  const CellList& list = lists[parity == Parity::odd ? 1 : 0];
  return SiteRange(geometry_.layout(), parity, members).only(list.indices.data<int>(), list.count);
}

SiteRange Halo::interior(Parity parity, int members) const {
  SiteRange sites = range(interior_, parity, members);
  sites.time_slices = geometry_.layout().sub_extent[kTime] - (faces_.has_halo[kTime] ? 2 : 0);
  return sites;
}

SiteRange Halo::boundary(Parity parity, int members) const {
  return range(boundary_, parity, members);
}

SiteRange Halo::faces(Parity parity, int members) const {
  return range(face_cells_, parity, members);
}

Array<std::size_t, kDirections> Halo::plan_messages(std::size_t bytes_per_site) {
  sends_.clear();
  receives_.clear();
  Array<std::size_t, kDirections> offsets{};
  std::size_t offset = 0;
  for (int direction = 0; direction < kDirections; ++direction) {
    offsets[direction] = offset;
    const int mu = direction / 2;
    if (!faces_.has_halo[mu]) continue;
    const int cells = faces_.first_position[direction + 1] - faces_.first_position[direction];
    const int whole_tiles = (cells + kTileCells - 1) / kTileCells * kTileCells;
    const std::size_t bytes = bytes_per_site * whole_tiles * faces_.lanes[mu];
    const int steps = direction % 2 == 0 ? 1 : -1;
    sends_.push_back({geometry_.neighbor_rank(mu, -steps), bytes});
    receives_.push_back({geometry_.neighbor_rank(mu, steps), bytes});
    offset += bytes;
  }
  exchange_.plan(sends_, receives_);
  return offsets;
}

}  // namespace latko::detail
