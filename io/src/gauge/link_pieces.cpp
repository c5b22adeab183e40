#include "link_pieces.hpp"

#include <latko/comms/detail/lattice/ghosts.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/core/vector_ops.hpp>

namespace latko::detail {
namespace {

// On a CPU a piece should fit in cache.
constexpr double kPieceBytes = kOnGpu ? 16e6 : 1e6;

int sub_lattices(const SiteLayout& layout, int mu) {
  return layout.extent[mu] / layout.sub_extent[mu];
}

std::size_t plane_reals(const Field<double>& links) {
  const Coordinate& extent = links.geometry().local_size();
  return std::size_t{kDimensions} * links.shape().reals * extent[0] * extent[1];
}

struct Reorder {
  SiteLayout layout;
  FieldAccess<double> links;
  double* plain;
  int first_plane;
  int cells_of_plane;
  Array<std::int64_t, kMaxLanes> lane_site;  // from the first lane's site to each one's
  int planes_of_cell;
  bool to_field;
  int cells;  // of one parity

  LATKO_INLINE void operator()(int item) const {
    const int thread = item % kTileCells;
    const int mu = item / kTileCells % kDimensions;
    const int count = item / (kTileCells * kDimensions) * kTileCells + thread;
    const int index = count / 2;
    if (index >= cells) return;
    const int cell = count % 2 * layout.parity_stride + first_plane * cells_of_plane + index;
    const Coordinate x = layout.position(cell).x;
    const std::int64_t site =
        x[0] + layout.extent[0] * (x[1] + std::int64_t{layout.extent[1]} * planes_of_cell *
                                              (index / cells_of_plane));
    for (int lane = 0; lane < layout.lanes; ++lane) {
      double* values = plain + ((site + lane_site[lane]) * kDimensions + mu) * links.reals;
      for (int i = 0; i < links.reals; ++i) {
        double& stored = links.element({cell, lane}, mu, i);
        (to_field ? stored : values[i]) = to_field ? values[i] : stored;
      }
    }
  }
};

/// Fills the even sites of `target` from those of a separate field.
void move_even_links(const Field<double>& target, const Field<double>& source, bool pairs) {
  Ghosts ghosts;
  const GhostAccess in = ghosts.fetch(source, 2);
  const auto out = target.access();
  const SiteLayout layout = target.geometry().layout();
  for_each_site<double>(
      {"pair links", 0, target.local_bytes()}, target.even().sites(),
      LATKO_LAMBDA(const Work& work) {
        Coordinate x = layout.coordinate(work.site);
        if (!pairs) ++x[work.member];
        x[2] ^= 1;
        if (pairs) --x[work.member];
        const auto reals = in.at(layout, x, work.member);
        for (int i = 0; i < out.reals; ++i) out.element(work.site, work.member, i) = reals[i];
      });
  synchronize();
}

}  // namespace

LinkPiece::LinkPiece(const Field<double>& links, bool in_time_slices) : links_(links) {
  const SiteLayout& layout = links.geometry().layout();
  const std::size_t plane_bytes =
      plane_reals(links) * sizeof(double) * sub_lattices(layout, 2) * sub_lattices(layout, kTime);
  const int depth = layout.sub_extent[2];
  most_planes_ = std::clamp(static_cast<int>(kPieceBytes / static_cast<double>(plane_bytes)), 1,
                            depth * layout.sub_extent[kTime]);
  if (in_time_slices) most_planes_ = std::max(1, most_planes_ / depth) * depth;
  const Communicator& ranks = links.geometry().communicator();
  host_ = Buffer(ranks, "piece of links", plane_bytes * most_planes_, Memory::pinned_host);
  device_ = kOnGpu ? Buffer(ranks, "piece of links", plane_bytes * most_planes_) : host_;
}

bool LinkPiece::next() {
  const SiteLayout& layout = links_.geometry().layout();
  const int depth = layout.sub_extent[2];
  first_ = end_;
  end_ = std::min(first_ + most_planes_, depth * layout.sub_extent[kTime]);
  planes_.clear();
  for (int plane = first_; plane < end_; ++plane) {
    for (int t = plane / depth; t < layout.extent[kTime]; t += layout.sub_extent[kTime]) {
      for (int z = plane % depth; z < layout.extent[2]; z += depth)
        planes_.push_back({z, t, host_.data<double>() + planes_.size() * plane_reals(links_)});
    }
  }
  return !planes_.empty();
}

void LinkPiece::reorder(bool to_field) const {
  const SiteLayout& layout = links_.geometry().layout();
  const int cells_of_plane = layout.sub_extent[0] * layout.sub_extent[1] / 2;
  Reorder kernel{layout,
                 links_.access(),
                 device_.data<double>(),
                 first_,
                 cells_of_plane,
                 {},
                 sub_lattices(layout, 2) * sub_lattices(layout, kTime),
                 to_field,
                 (end_ - first_) * cells_of_plane};
  for (int lane = 0; lane < layout.lanes; ++lane) {
    Coordinate x = layout.lane_origin[lane];
    for (const int mu : {2, kTime}) x[mu] /= layout.sub_extent[mu];
    kernel.lane_site[lane] = index_of(x, {layout.extent[0], layout.extent[1],
                                          sub_lattices(layout, 2), sub_lattices(layout, kTime)});
  }
  const int tiles = (2 * kernel.cells + kTileCells - 1) / kTileCells;
  launch({"reorder links", 0, 2 * static_cast<double>(bytes())}, tiles * kTileCells * kDimensions,
         kernel);
}

std::size_t LinkPiece::bytes() const {
  return planes_.size() * plane_reals(links_) * sizeof(double);
}

void LinkPiece::to_device() const {
  copy_bytes(Route::host_to_device, device_.data(), host_.data(), bytes());
  reorder(true);
}

void LinkPiece::from_device() const {
  reorder(false);
  copy_bytes(Route::device_to_host, host_.data(), device_.data(), bytes());
}

Field<double> paired_copy(const Field<double>& links) {
  Field<double> paired = copy_of<double>(links, "paired links");
  move_even_links(paired, links, true);
  return paired;
}

void unpair(const Field<double>& links) {
  move_even_links(links, copy_of<double>(links, "paired links"), false);
}

}  // namespace latko::detail
