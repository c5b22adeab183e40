#include <latko/comms/detail/lattice/ghosts.hpp>

#include <latko/core/error.hpp>
#include <latko/core/launch.hpp>

namespace latko::detail {
namespace {

/// The local coordinate of a ghost layer.
LATKO_INLINE int coordinate_of_layer(int layer, int depth, int extent) {
  return layer - depth + (layer < depth ? 0 : extent);
}

/// Fills the send buffer with the sites that are other ranks' ghosts along mu.
struct PackGhosts {
  GhostAccess source;
  SiteLayout layout;
  double* buffer;
  int mu;

  LATKO_INLINE void operator()(int item) const {
    const Coordinate extent = source.layer_extent(layout.extent, mu);
    const auto sites = static_cast<int>(volume_of(extent));
    const int row = item / sites;
    Coordinate x = coordinate_of(item % sites, extent);
    for (int nu = 0; nu < mu; ++nu) x[nu] -= source.depth[nu];
    const int ghost =
        coordinate_of_layer(row / source.members, source.depth[mu], layout.extent[mu]);
    const auto reals =
        source.at(layout, shifted(x, mu, ghost, layout.extent), row % source.members);
    double* target =
        buffer + static_cast<std::size_t>(row) * source.field.reals * sites + item % sites;
    for (int i = 0; i < source.field.reals; ++i, target += sites) *target = reals[i];
  }
};

}  // namespace

GhostAccess Ghosts::plan(const Field<double>& field, int depth) {
  require(field.parity() == Parity::all, "only a field on all sites has neighbours to read");
  require(depth > 0, "the depth of ghost sites must be positive, not {}", depth);
  const Geometry& geometry = field.geometry();
  access_ = {field.access(), field.members(), {}, {}};
  for (int mu = 0; mu < kDimensions; ++mu) {
    if (!geometry.has_halo(mu)) continue;
    access_.depth[mu] = depth;
    const int extent = geometry.local_size()[mu];
    const std::size_t bytes = sizeof(double) * field.members() * field.shape().reals *
                              volume_of(access_.layer_extent(geometry.local_size(), mu));
    sends_.clear();
    receives_.clear();
    for (int layer = 0; layer < 2 * depth; ++layer) {
      // A layer that lies beyond the next rank's block comes from a rank further away.
      const int x = coordinate_of_layer(layer, depth, extent);
      const int blocks = (x < 0 ? x + 1 - extent : x) / extent;
      sends_.push_back({geometry.neighbor_rank(mu, -blocks), bytes});
      receives_.push_back({geometry.neighbor_rank(mu, blocks), bytes});
    }
    if (!exchanges_[mu]) exchanges_[mu].emplace(geometry.communicator(), geometry.halo_path());
    exchanges_[mu]->plan(sends_, receives_);
    access_.layers[mu] = exchanges_[mu]->receive_buffer<double>();
  }
  return access_;
}

void Ghosts::exchange(const Field<double>& field) {
  const SiteLayout& layout = field.geometry().layout();
  for (int mu = 0; mu < kDimensions; ++mu) {
    if (access_.depth[mu] == 0) continue;
    const auto items = static_cast<int>(volume_of(access_.layer_extent(layout.extent, mu)) * 2 *
                                        access_.depth[mu] * access_.members);
    launch({"pack ghosts", 0, 2.0 * items * field.shape().reals * sizeof(double)}, items,
           PackGhosts{access_, layout, exchanges_[mu]->send_buffer<double>(), mu});
    exchanges_[mu]->start();
    exchanges_[mu]->finish();
  }
}

}  // namespace latko::detail
