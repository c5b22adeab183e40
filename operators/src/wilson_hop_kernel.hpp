// The Wilson hop, for every back end, precision and link format.
#pragma once

#include <latko/core/detail/site_loop.hpp>

#include "hop_links.hpp"
#include "spin_projection.hpp"
#include "wilson_hop_launch.hpp"

namespace latko::detail {

struct NoGhosts {};

/// Ghosts is FaceAccess<T> on the boundary, and NoGhosts in the interior.
template <class T, class Format, class Ghosts>
struct WilsonHopKernel {
  using V = Lanes<T>;
  static constexpr int kColors = Format::kColors;
  using Full = Spinor<V, kColors>;
  using Half = HalfSpinor<V, kColors>;

  HopArguments<T> args;
  Ghosts ghosts;

  LATKO_INLINE V operator()(const Work& work) const {
    const CellPosition position = args.layout.position(work.site.cell);
    Full sum{};
    add_direction<0>(sum, work, position);

    sum = scaled(broadcast<V>(args.scale), sum);
    if (args.addend.data != nullptr) {
      add_scaled(sum, broadcast<V>(args.addend_scale),
                 args.addend.template load<Full, Reuse::none>(work.site, work.member));
    }
    args.out.store(work.site, work.member, sum);
    return real_dot(sum, sum);
  }

  template <int Direction>
  LATKO_INLINE void add_direction(Full& sum, const Work& work, const CellPosition& position) const {
    const Step step = args.layout.step(position, Direction);
    const V sign = broadcast<V>(Direction % 2 == 0 ? args.forward_sign : -args.forward_sign);
    const Half half = projected_neighbor<Direction>(work, position, step, sign);
    const auto u = link<Direction>(work.site, step);
    prefetch<Direction>(work, step);
    add_expanded<Direction / 2>(sum, sign, 0, u * half[0]);
    add_expanded<Direction / 2>(sum, sign, 1, u * half[1]);
    if constexpr (Direction + 1 < kDirections) add_direction<Direction + 1>(sum, work, position);
  }

  /// A CPU's own prefetcher cannot follow this many streams. What the next work item needs lies
  /// just behind what this one reads, and asking for a little in each direction spreads the load.
  template <int Direction>
  LATKO_INLINE void prefetch(const Work& work, const Step& step) const {
    if (work.member == 0) {
      args.links.template prefetch<Format::kReals, Cache::second>(work.site,
                                                                  Direction + kDirections);
    }
    constexpr int kReals = kRealsOf<Full>;
    if constexpr (Direction >= 4) {
      const Site site = args.layout.template neighbor<V>(work.site, step, Direction);
      args.in.template prefetch<kReals, Cache::first>(site, work.member + 1);
    } else if constexpr (Direction == 2) {
      args.out.template prefetch<kReals, Cache::first>(work.site, work.member);
    }
  }

  template <int Direction>
  LATKO_INLINE Half projected_neighbor(const Work& work,
                                       [[maybe_unused]] const CellPosition& position,
                                       const Step& step, const V& sign) const {
    constexpr int kMu = Direction / 2;
    const SiteLayout& layout = args.layout;
    [[maybe_unused]] bool has_ghosts = false;
    bool has_locals = true;
    if constexpr (!std::is_same_v<Ghosts, NoGhosts>) {
      has_ghosts = step.wraps && ghosts.faces.has_halo[kMu];
      has_locals = !has_ghosts || !ghosts.template is_whole<V>(layout, kMu);
    }
    Half half{};
    if (has_locals) {
      const Site site = layout.neighbor<V>(work.site, step, Direction);
      half = project<kMu>(args.in.template load<Full>(site, work.member), sign);
      layout.align_lanes(half, work.site, step, Direction);
    }
    if constexpr (!std::is_same_v<Ghosts, NoGhosts>) {
      if (has_ghosts) {
        ghosts.load(half, layout,
                    {Direction, layout.face_index(position, kMu), work.site.lane, work.member});
      }
    }
    return half;
  }

  template <int Direction>
  LATKO_INLINE ColorMatrix<V, kColors> link(const Site& site,
                                            [[maybe_unused]] const Step& step) const {
    auto u = Format::template load<V>(args.links, site, Direction);
    if constexpr (Format::kRebuildsLastRow) {
      const Complex<T>& phase = args.last_row_factor[Direction];
      const auto leaves = args.layout.template leaves<V>(site, step, Direction);
      const Complex<V> factor{leaves ? broadcast<V>(phase.re) : broadcast<V>(1),
                              leaves ? broadcast<V>(phase.im) : V{}};
      LATKO_UNROLL
      for (int c = 0; c < kColors; ++c) u[kColors - 1][c] = factor * u[kColors - 1][c];
    }
    return u;
  }
};

/// Projects the cells on the rank's surface into the send buffer.
template <class T, int N>
struct PackFaces {
  using V = Lanes<T>;

  SiteLayout layout;
  FieldAccess<T> in;
  FaceAccess<T> send;
  T forward_sign;

  LATKO_INLINE void operator()(const Work& work) const {
    pack<0>(work, in.template load<Spinor<V, N>>(work.site, work.member));
  }

  template <int Direction>
  LATKO_INLINE void pack(const Work& work, const Spinor<V, N>& psi) const {
    if constexpr (Direction + 1 < kDirections) {
      if (work.position >= send.faces.first_position[Direction + 1]) {
        pack<Direction + 1>(work, psi);
        return;
      }
    }
    const V sign = broadcast<V>(Direction % 2 == 0 ? forward_sign : -forward_sign);
    const int cell = work.position - send.faces.first_position[Direction];
    send.store(layout, {Direction, cell, work.site.lane, work.member},
               project<Direction / 2>(psi, sign));
  }
};

template <class T, class Format>
KernelInfo hop_cost(const char* label, const HopArguments<T>& arguments, const SiteRange& range) {
  constexpr int kN = Format::kColors;
  constexpr double kSpinorReals = 2 * kSpins * kN;
  // Projections, two matrix-vector products for each direction, and seven sums: 1320 for SU(3).
  double flops = kDirections * (kSpinorReals / 2 + 2 * kN * (8 * kN - 2)) + 7 * kSpinorReals;
  double reals = 2 * kSpinorReals;
  if (arguments.addend.data != nullptr) {
    flops += 2 * kSpinorReals;
    reals += kSpinorReals;
  }
  return {label, range.sites() * range.members * flops,
          range.sites() * (range.members * reals + kDirections * Format::kReals) * sizeof(T)};
}

template <class T, class Format>
void launch_wilson_hop(const HopArguments<T>& arguments, Parity parity, int members, Halo& halo,
                       Reduction* norms) {
  using V = Lanes<T>;
  constexpr int kHalfReals = kRealsOf<HalfSpinor<V, Format::kColors>>;
  // Double precision needs more than the 128 registers that two resident groups would leave it.
  constexpr int kResident = sizeof(T) < sizeof(double) ? 2 : 1;
  const SiteRange interior = halo.interior(parity, members);
  const SiteRange boundary = halo.boundary(parity, members);
  PartialSums sums;
  if (norms != nullptr) sums = norms->begin(1, members, interior.slots<V>() + boundary.slots<V>());

  Halo::Buffers<T> buffers{};
  if (halo.is_needed()) {
    buffers = halo.plan<T>(members, kHalfReals);
    const SiteRange faces = halo.faces(opposite(parity), members);
    const double reals = faces.sites() * members * kHalfReals;
    for_each_site<V>({"wilson pack", reals, 3 * reals * sizeof(T)}, faces,
                     PackFaces<T, Format::kColors>{arguments.layout, arguments.in, buffers.send,
                                                   arguments.forward_sign});
    halo.start();
  }
  for_each_site<V, kResident>(hop_cost<T, Format>("wilson hop", arguments, interior), interior,
                              WilsonHopKernel<T, Format, NoGhosts>{arguments, {}}, sums);
  if (halo.is_needed()) {
    halo.finish();
    for_each_site<V, kResident>(
        hop_cost<T, Format>("wilson boundary", arguments, boundary), boundary,
        WilsonHopKernel<T, Format, FaceAccess<T>>{arguments, buffers.receive},
        sums.from(0, interior.slots<V>()));
  }
}

}  // namespace latko::detail
