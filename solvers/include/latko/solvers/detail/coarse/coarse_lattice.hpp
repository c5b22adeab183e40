#pragma once

#include <latko/comms/detail/exchange/exchange.hpp>
#include <latko/solvers/detail/coarse/packed.hpp>

namespace latko::detail {

/// The order of the sites of a rank's block, whose extents may be odd. The even sites come first,
/// and the odd ones from `half` on. Of two sites that follow each other in a box, the first with an
/// even index, one is even and one odd. So half of that index numbers a checkerboard.
struct CoarseSites {
  Coordinate extent;
  int origin_parity;
  int half;

  LATKO_INLINE int parity(const Coordinate& x) const {
    return (origin_parity + x[0] + x[1] + x[2] + x[3]) & 1;
  }

  LATKO_INLINE int position(const Coordinate& x) const {
    return parity(x) * half + static_cast<int>(index_of(x, extent) / 2);
  }

  /// The one position that a block of an odd volume leaves without a site, or −1. It holds zeros.
  LATKO_INLINE int empty_position() const {
    return volume_of(extent) % 2 == 1 ? (2 - origin_parity) * half - 1 : -1;
  }

  LATKO_INLINE Coordinate coordinate(int position) const {
    const int wanted = position < half ? 0 : 1;
    const int index = 2 * (position - wanted * half);
    const Coordinate x = coordinate_of(index, extent);
    return parity(x) == wanted ? x : coordinate_of(index + 1, extent);
  }
};

/// A lattice of aggregates, on the ranks of the fine one. Its vectors are packed, with a block for
/// each site: first the components of one chirality, then those of the other.
class CoarseLattice {
 public:
  CoarseLattice(const Geometry& fine, const Coordinate& local_size, int components);

  const Geometry& geometry() const { return geometry_; }
  const CoarseSites& sites() const { return sites_; }
  int components() const { return components_; }

  /// The sites that the Schur form acts on: the odd ones, or all if an extent is odd, as a hop then
  /// joins some sites of one parity.
  Parity kept() const { return kept_; }

  /// The positions of a checkerboard, or of all sites.
  int first_position(Parity parity) const { return parity == Parity::odd ? sites_.half : 0; }
  int positions(Parity parity) const { return (parity == Parity::all ? 2 : 1) * sites_.half; }

  /// [position][direction], in device memory. A neighbour on another rank is ~(its ghost).
  const int* neighbors() const { return neighbors_.data<int>(); }

  /// The ghosts of a set, which are valid until the next call. Collective.
  Columns fetch_ghosts(const Field<float>& field);

 private:
  Geometry fine_;
  CoarseSites sites_;
  int components_;
  Geometry geometry_;
  Parity kept_ = Parity::odd;
  Array<int, kDimensions> face_slots_{};  // of one parity; zero without a halo
  int ghosts_ = 0;                        // of one parity, in the order of the directions
  Buffer neighbors_;
  Buffer sent_;  // the position that each ghost of the neighbouring ranks is a copy of
  Exchange exchange_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
};

}  // namespace latko::detail
