#include <latko/comms/detail/lattice/halo.hpp>

#include <algorithm>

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

void assign_insets(FaceLayout& faces, const SiteLayout& layout, int mu) {
  const int pieces = layout.extent[mu] / layout.sub_extent[mu];
  for (int lane = 0; lane < kMaxLanes; ++lane) {
    const int below = layout.lane_origin[lane][mu] / layout.sub_extent[mu];
    faces.inset[2 * mu][lane] = lane < layout.lanes ? pieces - 1 - below : -1;
    faces.inset[2 * mu + 1][lane] = lane < layout.lanes ? below : -1;
  }
}

FaceLayout make_face_layout(const Geometry& geometry, int depth) {
  const SiteLayout& layout = geometry.layout();
  FaceLayout faces{};
  for (int mu = 0; mu < kDimensions; ++mu) {
    faces.has_halo[mu] = geometry.has_halo(mu);
    assign_slots(faces, layout, mu);
    assign_insets(faces, layout, mu);
    const int cells = faces.has_halo[mu] ? layout.cells / layout.sub_extent[mu] : 0;
    faces.layer_cells[mu] = (cells + kTileCells - 1) / kTileCells * kTileCells;
    for (const int direction : {2 * mu, 2 * mu + 1}) {
      faces.first_position[direction + 1] = faces.first_position[direction] + depth * cells;
    }
  }
  return faces;
}

/// Enters a cell in the pack list, once for each layer it is in. Returns whether it is in any.
bool enter_in_faces(std::vector<int>& list, const FaceLayout& faces, const SiteLayout& layout,
                    const CellPosition& position, int depth) {
  bool is_in_any = false;
  for (int direction = 0; direction < kDirections; ++direction) {
    const int mu = direction / 2;
    if (!faces.has_halo[mu]) continue;
    // Steps forward from another rank arrive at the low edge.
    const int length = layout.sub_extent[mu];
    const int from_edge = direction % 2 == 0 ? position.x[mu] : length - 1 - position.x[mu];
    for (int layer = from_edge; layer < depth; layer += length) {
      is_in_any = true;
      list[faces.first_position[direction] + layer * (layout.cells / length) +
           layout.face_index(position, mu)] = position.index;
    }
  }
  return is_in_any;
}

}  // namespace

Halo::Halo(const Geometry& geometry, int depth)
    : geometry_(geometry),
      depth_(depth),
      faces_(make_face_layout(geometry, depth)),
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
      (enter_in_faces(face_cells, faces_, layout, position, depth) ? boundary : interior)
          .push_back(index);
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
  sites.time_slices =
      geometry_.layout().sub_extent[kTime] - (faces_.has_halo[kTime] ? 2 * depth_ : 0);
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
    const int extent = geometry_.local_size()[mu];
    for (int done = 0; done < depth_; done += extent) {
      const std::size_t bytes = bytes_per_site * std::min(extent, depth_ - done) *
                                faces_.layer_cells[mu] * faces_.lanes[mu];
      const int steps = (direction % 2 == 0 ? 1 : -1) * (done / extent + 1);
      sends_.push_back({geometry_.neighbor_rank(mu, -steps), bytes});
      receives_.push_back({geometry_.neighbor_rank(mu, steps), bytes});
      offset += bytes;
    }
  }
  exchange_.plan(sends_, receives_);
  return offsets;
}

}  // namespace latko::detail
