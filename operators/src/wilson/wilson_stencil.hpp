// The sum over the eight neighbours of a site, for every back end, precision and link format.
#pragma once

#include <latko/core/detail/lattice/site_range.hpp>

#include "hop/hop_arguments.hpp"
#include "lookahead.hpp"
#include "spin_projection.hpp"

namespace latko::detail {

/// A spinor, or where the links are in blocks the colours of its block `part`.
template <class Format, class V, class T>
LATKO_INLINE Spinor<V, Format::kColors> load_spinor(const FieldAccess<T>& in, const Site& site,
                                                    int member, [[maybe_unused]] int part) {
  if constexpr (Format::kIsInBlocks) {
    return load_colors<V, Format::kColors>(in, site, member, part * Format::kColors);
  } else {
    return in.template load<Spinor<V, Format::kColors>>(site, member);
  }
}

/// Ghosts is FaceAccess<T> on the boundary, and NoGhosts in the interior. Where the links are in
/// blocks, a call gives the colours of one `part`.
template <class T, class Format, class Ghosts>
struct WilsonStencil {
  using V = Lanes<RealOf<T>>;
  static constexpr int kColors = Format::kColors;
  static constexpr double kLinkBytes = bytes_for<T>(Format::kReals);
  static constexpr bool kIsInterior = std::is_same_v<Ghosts, NoGhosts>;
  static constexpr bool kIsWholeAndReal = !Format::kIsInBlocks && Format::kCode == LinkCode::real;
  using Full = Spinor<V, kColors>;
  using Ahead = Lookahead<T, Format>;
  using Projected = HalfSpinor<V, kColors>;

  WilsonArguments<T> args;
  Ghosts ghosts;
  int members;

  LATKO_INLINE Full operator()(const Work& work, int part = 0) const {
    // A thread in half precision has too little to load to keep the memory busy by itself.
    if (std::is_same_v<T, Half> && work.member == 0)
      args.links.template prefetch_tile<Format::kReals>(work.site, 0, kDirections);
    Full sum{};
    const CellPosition position = args.layout.position(work.site.cell);
    const Ahead ahead(args, work, position, members);
    // Mostly only the links in time lack a factor, and only in the first and the last time slice.
    if constexpr (kTiled && kIsInterior && lacks_last_row(Format::kCode)) {
      const int t = position.x[kTime];
      if (!args.misses_in_space && t > 0 && t < args.layout.sub_extent[kTime] - 1) {
        add_direction<0, kDirections>(sum, work, part, position, ahead);
        return sum;
      }
    } else if constexpr (kTiled && kIsInterior && kIsWholeAndReal) {
      if (!args.misses_in_space) {
        add_direction<0, 2 * kTime>(sum, work, part, position, ahead);
        return sum;
      }
    }
    add_direction<0, 0>(sum, work, part, position, ahead);
    return sum;
  }

  LATKO_INLINE int parts() const { return Format::kIsInBlocks ? args.parts : 1; }

  /// The links of the directions before `FirstLacking` must lack no factor.
  template <int Direction, int FirstLacking>
  LATKO_INLINE void add_direction(Full& sum, const Work& work, int part,
                                  const CellPosition& position, const Ahead& ahead) const {
    // Only the boundary's kernel can skip directions: the branch would slow that of the interior.
    if (kIsInterior || (args.skipped_directions >> Direction & 1U) == 0)
      add_neighbor<Direction, FirstLacking>(sum, work, part, position, ahead);
    if constexpr (Direction + 1 < kDirections)
      add_direction<Direction + 1, FirstLacking>(sum, work, part, position, ahead);
  }

  template <int Direction, int FirstLacking>
  LATKO_INLINE void add_neighbor(Full& sum, const Work& work, int part,
                                 const CellPosition& position, const Ahead& ahead) const {
    const auto row_of = [&](int direction) { return (direction * parts() + part) * parts(); };
    const Step step = args.layout.step(position, Direction);
    const V sign = broadcast<V>(Direction % 2 == 0 ? args.forward_sign : -args.forward_sign);
    LATKO_UNROLL_BY(1)
    for (int column = 0; column < parts(); ++column) {
      V weight = broadcast<V>(1);
      Projected half;
      if constexpr (std::is_same_v<T, Half> && kIsInterior) {
        half = unscaled_neighbor<Direction>(weight, work, step, sign);
      } else {
        half = projected_neighbor<Direction>(work, column, position, step, sign);
      }
      if constexpr (Format::kIsInBlocks) {
        supply_factor<Direction>(half[0], work.site, step);
        supply_factor<Direction>(half[1], work.site, step);
      }
      // A branch that is never taken keeps a large link out of the registers until the whole spinor
      // has left them. Together the two would spill.
      if (kLinkBytes > 200 && args.links.members <= column) break;
      auto u = Format::template load<V>(args.links, work.site, row_of(Direction) + column);
      if constexpr (Direction >= FirstLacking && lacks_last_row(Format::kCode)) {
        supply_factor<Direction>(u[kColors - 1], work.site, step);
      } else if constexpr (Direction >= FirstLacking && kIsWholeAndReal) {
        supply_factor<Direction>(half[0], work.site, step);
        supply_factor<Direction>(half[1], work.site, step);
      }
      if constexpr (Format::kIsInBlocks) {
        args.links.template prefetch<Format::kReals, Cache::second>(work.site,
                                                                    row_of(Direction + 1) + column);
      } else {
        ahead.template fetch<Direction>(args, work);
      }
      add_expanded<Direction / 2>(sum, sign, 0, weight, u * half[0]);
      add_expanded<Direction / 2>(sum, sign, 1, weight, u * half[1]);
      complete_here(sum);
    }
  }

  template <int Direction>
  LATKO_INLINE Projected projected_neighbor(const Work& work, int part,
                                            [[maybe_unused]] const CellPosition& position,
                                            const Step& step, const V& sign) const {
    constexpr int kMu = Direction / 2;
    const SiteLayout& layout = args.layout;
    [[maybe_unused]] bool has_ghosts = false;
    bool has_locals = true;
    if constexpr (!kIsInterior) {
      has_ghosts = step.wraps && ghosts.faces.has_halo[kMu];
      has_locals = !has_ghosts || !ghosts.template is_whole<V>(layout, kMu);
    }
    Projected half{};
    if (has_locals) {
      const Site site = layout.neighbor<V>(work.site, step, Direction);
      half = project<kMu>(load_spinor<Format, V>(args.in, site, work.member, part), sign);
      layout.align_lanes(half, work.site, step, Direction);
    }
    if constexpr (!kIsInterior) {
      if (has_ghosts) {
        ghosts.load(half, layout,
                    {Direction, layout.face_index(position, kMu), work.site.lane,
                     work.member * parts() + part});
      }
    }
    return half;
  }

  /// Half precision is bound by instructions, so a neighbour's scale waits for the last sum.
  template <int Direction>
  LATKO_INLINE Projected unscaled_neighbor(V& scale, const Work& work, const Step& step,
                                           const V& sign) const {
    const Site site = args.layout.template neighbor<V>(work.site, step, Direction);
    const Biased<Full> psi = unpack_halves<T, Full>(args.in.template read<Full>(site, work.member));
    Projected half = project_biased<Direction / 2>(psi.numbers, sign, broadcast<V>(kBiasedZero));
    scale = psi.scale;
    args.layout.align_lanes(half, work.site, step, Direction);
    args.layout.align_lanes(scale, work.site, step, Direction);
    return half;
  }

  /// See WilsonArguments::missing_factor. A GPU multiplies by 1 elsewhere: a branch would keep it
  /// from starting the loads of the next direction early.
  template <int Direction>
  LATKO_INLINE void supply_factor(ColorVector<V, kColors>& x, const Site& site,
                                  const Step& step) const {
    if (!kTiled && !step.wraps) return;
    const auto& missing = args.missing_factor[Direction];
    const auto leaves = args.layout.template leaves<V>(site, step, Direction);
    const Complex<V> factor{leaves ? broadcast<V>(missing.re) : broadcast<V>(1),
                            leaves ? broadcast<V>(missing.im) : V{}};
    x = factor * x;
  }
};

/// Projects the cells on the rank's surface into the send buffer. A member is a spinor, or a part.
template <class T, class Format>
struct PackFaces {
  using V = Lanes<RealOf<T>>;

  SiteLayout layout;
  FieldAccess<T> in;
  FaceAccess<T> send;
  RealOf<T> forward_sign;
  int parts;

  LATKO_INLINE void operator()(const Work& work) const {
    const int count = Format::kIsInBlocks ? parts : 1;
    pack<0>(work, load_spinor<Format, V>(in, work.site, work.member / count, work.member % count));
  }

  template <int Direction>
  LATKO_INLINE void pack(const Work& work, const Spinor<V, Format::kColors>& psi) const {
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

}  // namespace latko::detail
