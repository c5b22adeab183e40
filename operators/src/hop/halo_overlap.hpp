// What all hops share: the check of their fields, and the order of kernels and halo exchange.
#pragma once

#include <latko/comms/detail/lattice/halo.hpp>
#include <latko/core/detail/device/reduction.hpp>
#include <latko/core/error.hpp>
#include <latko/core/field.hpp>

namespace latko::detail {

/// What a stencil has in place of a FaceAccess in the interior.
struct NoGhosts {};

/// The sites that a hop fills, and the reduction for its sums if they are wanted.
struct HopTarget {
  Parity parity;
  int members;
  Reduction* sums;
  int items = members;  ///< of work on a site
};

/// Throws unless the two are separate sets of the same size, on opposite checkerboards.
template <class T>
void check_hop(const Field<T>& out, const Field<T>& in, const Geometry& geometry, int reals) {
  require(out.parity() != Parity::all, "a hop acts between checkerboards: use even() and odd()");
  FieldShape shape = out.shape();
  shape.reals = reals;
  require_shape("a hop", out, geometry, shape);
  shape.parity = opposite(shape.parity);
  require_shape("a hop", in, geometry, shape);
  require(!out.overlaps(in), "a hop cannot work in place: give it another output");
}

/// Calls `pack(faces, send)` for site objects of `face_reals`, and `stencil(sites, ghosts, sums)`.
template <class T, class Pack, class Stencil>
void overlap_halo(Halo& halo, const HopTarget& target, int face_reals, const Pack& pack,
                  const Stencil& stencil) {
  using V = Lanes<RealOf<T>>;
  const SiteRange interior = halo.interior(target.parity, target.items);
  const SiteRange boundary = halo.boundary(target.parity, target.items);
  PartialSums sums;
  if (target.sums != nullptr)
    sums = target.sums->begin(1, target.items, interior.slots<V>() + boundary.slots<V>());

  Halo::Buffers<T> buffers{};
  if (halo.is_needed()) {
    buffers = halo.plan<T>(target.members, face_reals);
    pack(halo.faces(opposite(target.parity), target.members), buffers.send);
    halo.start();
  }
  stencil(interior, NoGhosts{}, sums);
  if (halo.is_needed()) {
    halo.finish();
    stencil(boundary, buffers.receive, sums.from(0, interior.slots<V>()));
  }
}

}  // namespace latko::detail
