// The links as a hop reads them: on each site, one for each of the eight directions, the backward
// ones already conjugated. A hop then streams through its own checkerboard's links once, and needs
// no halo for them. Fundamental links include their boundary phases, and staggered ones their
// signs. Those that touch an open end are zero.
#pragma once

#include <latko/comms/detail/lattice/ghosts.hpp>
#include <latko/core/detail/lattice/scratch.hpp>
#include <latko/operators/hop/hop_options.hpp>

#include "link_formats.hpp"

namespace latko::detail {

// Links that were stored in single precision are this close to their group. Rebuilding a row of
// those changes the operator by as much, so it is allowed, but never chosen for double precision.
inline constexpr double kSinglePrecisionDistance = 1e-5;
inline constexpr double kDoublePrecisionDistance = 2e-14;

/// What a choice asks of the links. `automatic` asks no more than `whole`.
inline int reals_of(Recon recon) {
  if (recon == Recon::two_rows || recon == Recon::eight) return recon == Recon::eight ? 8 : 12;
  if (recon == Recon::two_rows_and_phase) return 13;
  return recon == Recon::eight_and_phase ? 9 : 18;
}

/// Whether links keep their size when the boundaries are multiplied in.
bool has_unit_phases(GaugeKind kind, const BoundaryPhases& phases);

/// What a hop is made from: fields of `link_shape`.
struct LinkSource {
  Field<double> near;
  Field<double> far;  ///< or empty
  /// The links that hop furthest are within `distance` of `size` times a unitary matrix.
  double distance;
  double size = 1;
  int slices = 1;  ///< of the fields that the hop is meant for
};

/// The true links are `scale` times the stored ones.
template <class T>
struct StoredLinks {
  Field<LinkStorage<T>> field = {};  // empty if there are none
  LinkCode code = LinkCode::none;
  double scale = 1;

  double local_bytes() const { return field.empty() ? 0 : field.local_bytes(); }
};

/// Those of one step, and those of three.
template <class T>
using NearAndFar = std::array<StoredLinks<T>, 2>;

/// The memory that an update works in.
struct LinkWork {
  Ghosts ghosts;
  Scratch<double> gathered;  // the group's own links, on their way to a representation
};

/// The links in double precision, from which those of the other precisions are made.
struct HopLinks {
  StencilKind stencil;
  GaugeKind kind;
  HopOptions options;
  MatrixBlocks blocks;
  double distance;
  double size;
  int slices;
  NearAndFar<double> exact;

  HopLinks(StencilKind stencil_kind, GaugeKind gauge_kind, const HopOptions& hop_options,
           const LinkSource& source);

  /// Takes new links in place.
  void update(const LinkSource& source, LinkWork& work);

  HopFormat format(Precision precision) const;

  /// Brings `links` up to date, and allocates them if they are empty. In double precision they are
  /// the exact ones themselves.
  template <class T>
  void convert(NearAndFar<T>& links) const;

 private:
  bool has_far_;
  std::optional<RepresentationMap> map_;
};

}  // namespace latko::detail
