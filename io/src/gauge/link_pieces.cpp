#include "link_pieces.hpp"

#include <latko/comms/site_kernel.hpp>
#include <latko/core/vector_ops.hpp>

namespace latko::detail {
namespace {

// A file system wants long runs, but a CPU's cache a small piece, which has a run for each of its
// sub-lattices along z and t.
constexpr std::size_t kRunBytes = kOnGpu ? 16'000'000 : 5'000'000;

/// The length of the fewest equal parts that are no longer than `most`, or else 1.
int length_of_parts(int length, std::size_t most) {
  const int parts = (length - 1) / static_cast<int>(std::max<std::size_t>(most, 1)) + 1;
  return (length - 1) / parts + 1;
}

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
  int planes_of_slice;                       // of the piece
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
    const int depth = layout.sub_extent[2];
    const int plane = x[2] - first_plane % depth + planes_of_slice * (x[3] - first_plane / depth);
    const std::int64_t site =
        x[0] + layout.extent[0] * (x[1] + std::int64_t{layout.extent[1]} * plane);
    if constexpr (1 < kNativeWidth<double>) {
      if (layout.lanes >= kNativeWidth<double>) return move_vectors<Lanes<double>>(site, cell, mu);
    }
    for (int lane = 0; lane < layout.lanes; ++lane) {
      double* values = plain + ((site + lane_site[lane]) * kDimensions + mu) * links.reals;
      for (int i = 0; i < links.reals; ++i) {
        double& stored = links.element({cell, lane}, mu, i);
        (to_field ? stored : values[i]) = to_field ? values[i] : stored;
      }
    }
  }

  /// The same for a CPU with no empty lanes in a vector, which then stores whole cache lines.
  template <class V>
  LATKO_INLINE void move_vectors(std::int64_t site, int cell, int mu) const {
    constexpr int kWidth = kWidthOf<V>;
    const std::ptrdiff_t cell_reals =
        std::ptrdiff_t{links.parts} * kDimensions * links.reals * kWidth;
    for (int lane = 0; lane < layout.lanes; lane += kWidth) {
      Array<double*, kWidth> values;
      for (int k = 0; k < kWidth; ++k)
        values[k] = plain + ((site + lane_site[lane + k]) * kDimensions + mu) * links.reals;
      for (int i = 0; i < links.reals; ++i) {
        double* stored = &links.element({cell, lane}, mu, i);
        __builtin_prefetch(stored + cell_reals);
        if (to_field) {
          V gathered{};
          LATKO_UNROLL
          for (int k = 0; k < kWidth; ++k) set_lane(gathered, k, values[k][i]);
          store_lanes(stored, gathered);
        } else {
          LATKO_UNROLL
          for (int k = 0; k < kWidth; ++k) values[k][i] = stored[k];
        }
      }
    }
  }
};

/// Permutes the SU(3) links of the even sites, one direction at a time to save memory.
void move_even_links(const Field<double>& links, bool pairs) {
  using Link = site::ColorMatrix<3>;
  const Field<double> spare(links.geometry(), {links.shape().reals, 1}, "paired links");
  const Sites even(links.geometry(), 1, Parity::even);
  const SiteReader<Link> from_links(links);
  const SiteWriter<Link> to_links(links);
  const SiteReader<Link> from_spare(spare, 2);
  const SiteWriter<Link> to_spare(spare);
  for (int mu = 0; mu < kDimensions; ++mu) {
    latko::for_each_site(
        "copy links", even, LATKO_SITE(x) { to_spare(x) = from_links(x, mu); });
    latko::for_each_site(
        "pair links", even, LATKO_SITE(x) {
          const SitePoint odd = x.shifted(mu, pairs ? 0 : 1);
          // Sub-lattices have even extents, so z is even in all lanes or in none.
          const SitePoint partner = odd.shifted(2, odd.local(0)[2] % 2 == 0 ? 1 : -1);
          to_links(x, mu) = from_spare(partner.shifted(mu, pairs ? -1 : 0));
        });
  }
}

}  // namespace

LinkPiece::LinkPiece(const Field<double>& links, bool in_time_slices) : links_(links) {
  const SiteLayout& layout = links.geometry().layout();
  const std::size_t planes_of_run = kRunBytes / (plane_reals(links) * sizeof(double));
  const int depth = layout.sub_extent[2];
  most_planes_ =
      in_time_slices || planes_of_run >= static_cast<std::size_t>(depth)
          ? depth * length_of_parts(layout.sub_extent[kTime], planes_of_run / layout.extent[2])
          : length_of_parts(depth, planes_of_run);
  const std::size_t plane_bytes =
      plane_reals(links) * sizeof(double) * sub_lattices(layout, 2) * sub_lattices(layout, kTime);
  const Communicator& ranks = links.geometry().communicator();
  host_ = Buffer(ranks, "piece of links", plane_bytes * most_planes_, Memory::pinned_host);
  device_ = kOnGpu ? Buffer(ranks, "piece of links", plane_bytes * most_planes_) : host_;
}

bool LinkPiece::next() {
  const SiteLayout& layout = links_.geometry().layout();
  const int depth = layout.sub_extent[2];
  const int all = depth * layout.sub_extent[kTime];
  runs_.clear();
  first_ = end_;
  if (first_ == all) return false;
  const bool has_slices = most_planes_ >= depth;
  end_ = std::min(first_ + most_planes_, has_slices ? all : (first_ / depth + 1) * depth);
  const int planes = (end_ - first_) * (has_slices ? sub_lattices(layout, 2) : 1);
  const std::int64_t sites = std::int64_t{planes} * layout.extent[0] * layout.extent[1];
  auto* reals = host_.data<double>();
  for (int t = first_ / depth; t < layout.extent[kTime]; t += layout.sub_extent[kTime]) {
    for (int z = first_ % depth; z < (has_slices ? 1 : layout.extent[2]); z += depth) {
      if (end_ - first_ == all && !runs_.empty()) {
        runs_.back().sites.count += sites;
      } else {
        runs_.push_back({{index_of({0, 0, z, t}, layout.extent), sites}, reals});
      }
      reals += planes * plane_reals(links_);
    }
  }
  return true;
}

void LinkPiece::reorder(bool to_field) const {
  const SiteLayout& layout = links_.geometry().layout();
  const int cells_of_plane = layout.sub_extent[0] * layout.sub_extent[1] / 2;
  // The piece is an array of this many planes and slices from each sub-lattice.
  const int planes = std::min(end_ - first_, layout.sub_extent[2]);
  const int slices = (end_ - first_) / planes;
  Reorder kernel{layout,
                 links_.access(),
                 device_.data<double>(),
                 first_,
                 cells_of_plane,
                 {},
                 planes * sub_lattices(layout, 2),
                 to_field,
                 (end_ - first_) * cells_of_plane};
  for (int lane = 0; lane < layout.lanes; ++lane) {
    Coordinate x = layout.lane_origin[lane];
    x[2] = x[2] / layout.sub_extent[2] * planes;
    x[kTime] = x[kTime] / layout.sub_extent[kTime] * slices;
    kernel.lane_site[lane] =
        index_of(x, {layout.extent[0], layout.extent[1], kernel.planes_of_slice, 0});
  }
  const int tiles = (2 * kernel.cells + kTileCells - 1) / kTileCells;
  launch({"reorder links", 0, 2 * static_cast<double>(bytes())}, tiles * kTileCells * kDimensions,
         kernel);
}

std::size_t LinkPiece::bytes() const { return host_.bytes() / most_planes_ * (end_ - first_); }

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
  move_even_links(paired, true);
  return paired;
}

void unpair(const Field<double>& links) { move_even_links(links, false); }

}  // namespace latko::detail
