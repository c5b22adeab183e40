// The kernels around the Wilson stencil.
#pragma once

#include <latko/core/detail/lattice/site_loop.hpp>

#include "clover_site.hpp"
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
    if (args.clover.data == nullptr) return output.finish(work.site, work.member, hopped);

    Full multiplied = output.scale * hopped;
    Full result{};
    if (output.has_addend()) {
      result = output.addend_scale *
               output.addend.template load<Full, Reuse::none>(work.site, work.member);
    }
    if (args.clover_on_addend) {
      const Full addend = result;
      result = multiplied;
      multiplied = addend;
    }
    add_clover_product(result, args.clover, work.site, multiplied);
    output.out.store(work.site, work.member, result);
    return real_dot(result, result);
  }
};

/// A member is a part of a spinor's colours. There is no clover term.
template <class Stencil, int Parts>
struct HopInParts {
  Stencil stencil;

  LATKO_INLINE auto operator()(const Work& work) const {
    const int member = work.member / Parts;
    const int part = work.member % Parts;
    return stencil.args.output.finish_rows(work.site, member * kSpins * Parts + part, Parts, kSpins,
                                           stencil({work.site, member, work.position}, part));
  }
};

/// Stands in for a stencil whose result is in memory.
template <class T, int Colors>
struct StoredHop {
  using V = Lanes<RealOf<T>>;
  using Full = Spinor<V, Colors>;

  WilsonArguments<T> args;

  LATKO_INLINE Full operator()(const Work& work) const {
    return args.before_clover.template load<Full>(work.site, work.member);
  }
};

template <class T, class Format>
KernelInfo hop_cost(const char* label, const WilsonArguments<T>& arguments, double sites,
                    int members) {
  constexpr int kN = Format::kColors;
  constexpr int kSpinorReals = 2 * kSpins * kN;
  // Projections, two matrix-vector products for each direction, and seven sums: 1320 for SU(3).
  const int directions = arguments.skipped_directions == 0 ? kDirections : 1;
  double flops = directions * (1.5 * kSpinorReals + 2 * Format::kProductFlops) - kSpinorReals;
  double spinors = 2;
  double shared_bytes = directions * bytes_for<LinkStorage<T>>(Format::kReals);
  if (arguments.output.has_addend()) {
    flops += 2 * kSpinorReals;
    ++spinors;
  }
  if (arguments.clover.data != nullptr) {
    flops += kSpinorReals * (8 * kN - 3);
    shared_bytes += bytes_for<RealOf<T>>(clover_reals(kN));
  }
  if (arguments.slice_table != nullptr) flops += 2 * kSpinorReals * arguments.slices;
  return {label, sites * members * flops,
          sites * (members * spinors * bytes_for<T>(kSpinorReals) + shared_bytes)};
}

template <class T, class Format, class Ghosts>
void launch_stencil(WilsonArguments<T> arguments, int members, const Ghosts& ghosts,
                    SiteRange range, const PartialSums& sums) {
  using Stencil = WilsonStencil<T, Format, Ghosts>;
  using V = typename Stencil::V;
  constexpr bool kIsInterior = std::is_same_v<Ghosts, NoGhosts>;
  KernelInfo cost = hop_cost<T, Format>(kIsInterior ? "wilson hop" : "wilson boundary", arguments,
                                        range.sites(), members);
  range.input_bytes = bytes_for<T>(kRealsOf<typename Stencil::Full>) * members * range.lanes;
  if constexpr (can_fuse_slices<T>(Format::kCode)) {
    if (const int slices = arguments.slices; arguments.slice_table != nullptr) {
      cost.label = kIsInterior ? "mobius hop" : "mobius boundary";
      return for_each_site<V>(
          cost, range,
          HopThenSlices<T, Stencil>{{arguments, ghosts},
                                    {arguments.output, arguments.slice_table, slices, slices},
                                    FastDivisor(kTiled ? slices : 1)},
          sums);
    }
  }
  // Two resident groups leave a thread 128 registers, which is too few for large spinors.
  constexpr int kResident = sizeof(typename Stencil::Part) <= 96 && Format::kParts == 1 ? 2 : 1;
  if constexpr (Format::kParts == 1) {
    for_each_site<V, kResident>(cost, range, HopWithEpilogue<Stencil>{{arguments, ghosts}}, sums);
  } else {
    arguments.output = arguments.output.in_chunks(kRealsOf<typename Stencil::Part> / kSpins);
    for_each_site<V, kResident>(cost, range,
                                HopInParts<Stencil, Format::kParts>{{arguments, ghosts}}, sums);
  }
}

/// A clover term needs all colours at once, so it follows a hop in parts as a kernel of its own.
template <class T, class Format>
void launch_hop_then_clover(const WilsonArguments<T>& arguments, const HopTarget& target,
                            Halo& halo) {
  using Stored = StoredHop<T, Format::kColors>;
  WilsonArguments<T> plain = arguments;
  plain.output.out = arguments.before_clover;
  plain.output.addend = {};
  plain.output.scale = 1;
  plain.clover = {};
  launch_hop<T, Format>(plain, {target.parity, target.members, nullptr}, halo);

  const SiteRange range(arguments.layout, target.parity, target.members);
  constexpr int kReals = kRealsOf<typename Stored::Full>;
  const int spinors = target.members * (arguments.output.has_addend() ? 3 : 2);
  for_each_site<typename Stored::V>(
      {"hop clover", range.sites() * range.members * kReals * (8 * Format::kColors - 1),
       range.sites() *
           (spinors * bytes_for<T>(kReals) + bytes_for<T>(clover_reals(Format::kColors)))},
      range, HopWithEpilogue<Stored>{{arguments}},
      target.sums == nullptr
          ? PartialSums{}
          : target.sums->begin(1, range.members, range.slots<typename Stored::V>()));
}

template <class T, class Format>
void launch_hop(const WilsonArguments<T>& arguments, const HopTarget& target, Halo& halo) {
  using V = Lanes<RealOf<T>>;
  if constexpr (Format::kParts > 1) {
    if (arguments.clover.data != nullptr)
      return launch_hop_then_clover<T, Format>(arguments, target, halo);
  }
  HopTarget work = target;
  work.items *= Format::kParts;
  if (!kTiled && arguments.slice_table != nullptr) work.items /= arguments.slices;
  constexpr int kHalfReals = kRealsOf<HalfSpinor<V, Format::kColors>>;
  const auto pack = [&](const SiteRange& faces, const FaceAccess<T>& send) {
    const double count = faces.sites() * faces.members;
    for_each_site<V>({"wilson pack", count * kHalfReals,
                      count * (bytes_for<T>(2 * kHalfReals) + bytes_for<T>(kHalfReals))},
                     faces,
                     PackFaces<T, Format::kColors>{arguments.layout, arguments.in, send,
                                                   arguments.forward_sign});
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
