#include <latko/core/geometry.hpp>

#include <latko/core/detail/device/reduction.hpp>
#include <latko/core/detail/lattice/site_layout.hpp>
#include <latko/core/error.hpp>
#include <latko/core/lattice/process_grid.hpp>

namespace latko {

struct Geometry::State {
  Communicator communicator;
  std::shared_ptr<detail::Reduction> reduction;
  Coordinate size{};
  Coordinate ranks{};
  Coordinate origin{};
  Array<bool, kDimensions> has_halo{};
  HaloPath halo_path{};
  detail::SiteLayout layout{};

  void set_local_size(const Coordinate& extent) {
    // Kernels index a rank's sites with ints.
    constexpr std::int64_t kLargestLocalVolume = std::int64_t{1} << 30;
    detail::require(
        volume_of(extent) <= kLargestLocalVolume,
        "a block of {} is more than the {} sites one rank can hold, and its SU(3) links alone "
        "would need {} GB; use more ranks",
        extent, kLargestLocalVolume, static_cast<double>(volume_of(extent)) * 576e-9);
    layout = detail::make_site_layout(extent, has_halo);
  }
};

Geometry::Geometry(const Communicator& communicator, const Coordinate& size,
                   const GeometryOptions& options) {
  State state{communicator, std::make_shared<detail::Reduction>(communicator), size};
  state.ranks = options.ranks ? *options.ranks : choose_process_grid(size, communicator.size());
  check_process_grid(size, state.ranks, communicator.size());
  state.halo_path = detail::resolve_path(options.halo_path, communicator);

  const Coordinate block = coordinate_of(communicator.rank(), state.ranks);
  Coordinate extent{};
  for (int mu = 0; mu < kDimensions; ++mu) {
    extent[mu] = size[mu] / state.ranks[mu];
    state.origin[mu] = block[mu] * extent[mu];
    state.has_halo[mu] = state.ranks[mu] > 1 || options.force_halo[mu];
  }
  state.set_local_size(extent);
  state_ = std::make_shared<const State>(std::move(state));
}

const Communicator& Geometry::communicator() const { return state_->communicator; }
const Coordinate& Geometry::size() const { return state_->size; }
const Coordinate& Geometry::ranks() const { return state_->ranks; }
const Coordinate& Geometry::local_size() const { return state_->layout.extent; }
const Coordinate& Geometry::origin() const { return state_->origin; }
bool Geometry::has_halo(int mu) const { return state_->has_halo[mu]; }
HaloPath Geometry::halo_path() const { return state_->halo_path; }
const detail::SiteLayout& Geometry::layout() const { return state_->layout; }
detail::Reduction& Geometry::reduction() const { return *state_->reduction; }

int Geometry::neighbor_rank(int mu, int steps) const {
  const Coordinate block = coordinate_of(communicator().rank(), ranks());
  return static_cast<int>(index_of(shifted(block, mu, steps, ranks()), ranks()));
}

Geometry Geometry::padded(const Coordinate& padding) const {
  State state = *state_;
  Coordinate extent = local_size();
  for (int mu = 0; mu < kDimensions; ++mu) {
    state.has_halo[mu] = false;
    state.origin[mu] -= padding[mu];
    extent[mu] += 2 * padding[mu];
    // Only a multiple of four can be shared among lanes.
    if (kMaxLanes > 1 && padding[mu] > 0) extent[mu] += extent[mu] % 4;
  }
  state.set_local_size(extent);
  return Geometry(std::make_shared<const State>(std::move(state)));
}

Geometry Geometry::flat(int length, int sites) const {
  constexpr int kTileSites = detail::kTileCells * kMaxLanes;
  State state = *state_;
  state.has_halo = {};
  detail::SiteLayout& layout = state.layout = {};
  layout.lanes = kMaxLanes;
  layout.cells = layout.parity_stride = (sites + kTileSites - 1) / kTileSites * detail::kTileCells;
  layout.extent = {length, 1, 1, 1};
  layout.sub_extent = {2 * layout.cells, 1, 1, 1};
  return Geometry(std::make_shared<const State>(std::move(state)));
}

std::optional<std::string> Geometry::note_on_lanes() const {
  constexpr std::int64_t kLeastSites = 1024;
  if (layout().lanes == kMaxLanes || local_volume() < kLeastSites) return std::nullopt;
  Coordinate extent = local_size();
  Coordinate better = size();
  while (detail::make_site_layout(extent, state_->has_halo).lanes < kMaxLanes) {
    // The longest extent that is no multiple of 4 grows least by becoming one.
    int mu = -1;
    for (int nu = 0; nu < kDimensions; ++nu) {
      if (extent[nu] % 4 != 0 && (mu < 0 || extent[nu] >= extent[mu])) mu = nu;
    }
    extent[mu] += 2;
    better[mu] = extent[mu] * ranks()[mu];
  }
  return detail::formatted(
      "a rank's block of {} fills only {} of the {} SIMD lanes, so a site takes up to {} times as "
      "long as it could; a lattice of {} would fill them all",
      local_size(), layout().lanes, kMaxLanes, kMaxLanes / layout().lanes, better);
}

bool Geometry::operator==(const Geometry& other) const {
  return state_ == other.state_ ||
         (communicator().handle() == other.communicator().handle() && size() == other.size() &&
          local_size() == other.local_size() && layout().sub_extent == other.layout().sub_extent &&
          origin() == other.origin());
}

}  // namespace latko
