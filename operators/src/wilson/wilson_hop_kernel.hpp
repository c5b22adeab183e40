// The kernels around the Wilson stencil.
#pragma once

#include <latko/core/detail/lattice/site_loop.hpp>

#include "mobius/hop_then_slices.hpp"
#include "wilson_stencil.hpp"

namespace latko::detail {

template <class Stencil>
struct HopWithEpilogue {
  using V = typename Stencil::V;
  using Full = typename Stencil::Full;

  Stencil stencil;

  LATKO_INLINE V operator()(const Work& work) const {
    const auto& args = stencil.args;
    const auto& output = args.output;
    const Full hopped = stencil(work);
    if (args.factor.is_identity) return output.finish(work.site, work.member, hopped);

    Full multiplied = output.scale * hopped;
    Full result{};
    if (output.has_addend()) {
      result = output.addend_scale *
               output.addend.template load<Full, Reuse::none>(work.site, work.member);
    }
    if (args.factor_on_addend) {
      const Full addend = result;
      result = multiplied;
      multiplied = addend;
    }
    args.factor.add_product(result, work.site, multiplied);
    output.out.store(work.site, work.member, result);
    return real_dot(result, result);
  }
};

/// A member is a part of a spinor's colours.
template <class Stencil>
struct HopInParts {
  Stencil stencil;

  LATKO_INLINE auto operator()(const Work& work) const {
    const int member = work.member / stencil.parts();
    const int part = work.member % stencil.parts();
    return stencil.args.output.finish_colors(work.site, member, part * Stencil::kColors,
                                             stencil({work.site, member, work.position}, part));
  }
};

template <class T, class Format>
KernelInfo hop_cost(const char* label, const WilsonArguments<T>& arguments, double sites,
                    int members) {
  const int colors = Format::kColors * arguments.parts;
  const int blocks = arguments.parts * arguments.parts;
  const int reals = 2 * kSpins * colors;
  // Projections, two matrix-vector products for each direction, and seven sums: 1320 for SU(3).
  const int directions = arguments.skipped_directions == 0 ? kDirections : 1;
  const int product_flops = blocks * (Format::kProductFlops + 2 * Format::kColors) - 2 * colors;
  double flops =
      directions * (1.5 * reals + 2 * product_flops) - reals + arguments.factor.flops(colors);
  double spinors = 2;
  const double shared_bytes = directions * blocks * bytes_for<LinkStorage<T>>(Format::kReals) +
                              arguments.factor.bytes(colors);
  if (arguments.output.has_addend()) {
    flops += 2 * reals;
    ++spinors;
  }
  if (arguments.slice_table != nullptr) flops += 2 * reals * arguments.slices;
  return {label, sites * members * flops,
          sites * (members * spinors * bytes_for<T>(reals) + shared_bytes)};
}

template <class T, class Format, class Ghosts>
void launch_stencil(const WilsonArguments<T>& arguments, int members, const Ghosts& ghosts,
                    SiteRange range, const PartialSums& sums) {
  using Stencil = WilsonStencil<T, Format, Ghosts>;
  using V = typename Stencil::V;
  constexpr bool kIsInterior = std::is_same_v<Ghosts, NoGhosts>;
  KernelInfo cost = hop_cost<T, Format>(kIsInterior ? "wilson hop" : "wilson boundary", arguments,
                                        range.sites(), members);
  range.input_bytes = bytes_for<T>(arguments.in.reals) * members * range.lanes;
  if constexpr (can_fuse_slices<T>(Format::kCode)) {
    if (const int slices = arguments.slices; arguments.slice_table != nullptr) {
      cost.label = kIsInterior ? "mobius hop" : "mobius boundary";
      return for_each_site<V>(
          cost, range,
          HopThenSlices<T, Stencil>{{arguments, ghosts, members},
                                    {arguments.output, arguments.slice_table, slices, slices},
                                    FastDivisor(kTiled ? slices : 1)},
          sums);
    }
  }
  if constexpr (Format::kIsInBlocks) {
    for_each_site<V>(cost, range, HopInParts<Stencil>{{arguments, ghosts, members}}, sums);
  } else {
    // Two resident groups leave a thread 128 registers, which is too few for large spinors.
    constexpr int kResident = sizeof(typename Stencil::Full) <= 96 ? 2 : 1;
    for_each_site<V, kResident>(cost, range, HopWithEpilogue<Stencil>{{arguments, ghosts, members}},
                                sums);
  }
}

template <class T, class Format>
void launch_hop(const WilsonArguments<T>& arguments, const HopTarget& target, Halo& halo) {
  using V = Lanes<RealOf<T>>;
  HopTarget work = target;
  work.members *= arguments.parts;
  work.items *= arguments.parts;
  if (!kTiled && arguments.slice_table != nullptr) work.items /= arguments.slices;
  constexpr int kHalfReals = kRealsOf<HalfSpinor<V, Format::kColors>>;
  const auto pack = [&](const SiteRange& faces, const FaceAccess<T>& send) {
    const double count = faces.sites() * faces.members;
    for_each_site<V>({"wilson pack", count * kHalfReals,
                      count * (bytes_for<T>(2 * kHalfReals) + bytes_for<T>(kHalfReals))},
                     faces,
                     PackFaces<T, Format>{arguments.layout, arguments.in, send,
                                          arguments.forward_sign, arguments.parts});
  };
  overlap_halo<T>(halo, work, kHalfReals, pack,
                  [&](const SiteRange& range, const auto& ghosts, const PartialSums& sums) {
                    if constexpr (std::is_same_v<decltype(ghosts), const NoGhosts&>) {
                      if (arguments.skipped_directions != 0)
                        return launch_stencil<T, Format>(arguments, target.members, FaceAccess<T>{},
                                                         range, sums);
                    }
                    launch_stencil<T, Format>(arguments, target.members, ghosts, range, sums);
                  });
}

}  // namespace latko::detail
