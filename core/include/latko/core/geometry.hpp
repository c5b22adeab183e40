#pragma once

#include <memory>
#include <optional>
#include <string>

#include <latko/core/communicator.hpp>
#include <latko/core/device/halo_path.hpp>
#include <latko/core/lattice/coordinate.hpp>

namespace latko {
namespace detail {
struct SiteLayout;
class Reduction;
}  // namespace detail

struct GeometryOptions {
  /// Ranks along x, y, z and t. By default, the grid with the least surface.
  std::optional<Coordinate> ranks = std::nullopt;
  HaloPath halo_path = HaloPath::automatic;
  /// Exchange halos along these dimensions even where a rank is its own neighbour.
  Array<bool, kDimensions> force_halo = {};
};

/// A periodic lattice with even extents, divided into equal blocks, one for each rank. Copies are
/// cheap. Fields can be combined if their geometries compare equal.
class Geometry {
 public:
  Geometry(const Communicator& communicator, const Coordinate& size,
           const GeometryOptions& options = {});

  const Communicator& communicator() const;
  const Coordinate& size() const;
  const Coordinate& ranks() const;
  const Coordinate& local_size() const;
  /// The global coordinate of this rank's first site.
  const Coordinate& origin() const;
  std::int64_t volume() const { return volume_of(size()); }
  std::int64_t local_volume() const { return volume_of(local_size()); }

  bool has_halo(int mu) const;
  /// `device` or `staged`.
  HaloPath halo_path() const;
  /// The rank that is `steps` blocks further along mu.
  int neighbor_rank(int mu, int steps) const;

  /// The geometry whose local blocks are these, grown by at least `padding` on either side. It has
  /// no halos: each block is periodic by itself, and parity counts from its own corner.
  Geometry padded(const Coordinate& padding) const;

  /// A geometry without neighbours on the same ranks, whose local size is `length`,1,1,1. Each of
  /// its checkerboards has at least `sites` sites, in whole tiles. It lets vector operations and
  /// Krylov solvers work on plain arrays.
  Geometry flat(int length, int sites) const;

  /// A note that names better extents, if these leave half or more of a CPU's SIMD lanes empty on a
  /// block that is large enough to care.
  std::optional<std::string> note_on_lanes() const;

  bool operator==(const Geometry& other) const;

  // For kernels.
  const detail::SiteLayout& layout() const;
  detail::Reduction& reduction() const;

 private:
  struct State;
  explicit Geometry(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace latko
