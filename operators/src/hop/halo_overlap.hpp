// The order of kernels and halo exchange, which all hops share.
#pragma once

#include <latko/comms/detail/lattice/halo.hpp>
#include <latko/core/detail/device/reduction.hpp>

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

/// Calls `pack(faces, send)` for site objects of `face_reals`, and `stencil(sites, ghosts, sums)`.
template <class T, class Pack, class Run>
void overlap_halo(Halo& halo, const HopTarget& target, int face_reals, const Pack& pack,
                  const Run& stencil) {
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
