// The kernels around the Wilson stencil.
#pragma once

#include <latko/core/detail/site_loop.hpp>

#include "clover_site.hpp"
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

    Full multiplied = scaled(broadcast<V>(output.scale), hopped);
    Full result{};
    if (output.has_addend()) {
      result = scaled(broadcast<V>(output.addend_scale),
                      output.addend.template load<Full, Reuse::none>(work.site, work.member));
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

template <class T, class Format>
KernelInfo hop_cost(const char* label, const HopArguments<T>& arguments, const SiteRange& range) {
  constexpr int kN = Format::kColors;
  constexpr int kSpinorReals = 2 * kSpins * kN;
  // Projections, two matrix-vector products for each direction, and seven sums: 1320 for SU(3).
  double flops = kDirections * (kSpinorReals / 2.0 + 2 * Format::kProductFlops) + 7 * kSpinorReals;
  double spinors = 2;
  double shared_bytes = kDirections * bytes_for<LinkStorage<T>>(Format::kReals);
  if (arguments.output.has_addend()) {
    flops += 2 * kSpinorReals;
    ++spinors;
  }
  if (arguments.clover.data != nullptr) {
    flops += kSpinorReals * (8 * kN - 3);
    shared_bytes += bytes_for<RealOf<T>>(clover_reals(kN));
  }

  return {label, range.sites() * range.members * flops,
          range.sites() * (range.members * spinors * bytes_for<T>(kSpinorReals) + shared_bytes)};
}

template <class T, class Format, class Ghosts>
void launch_stencil(const HopArguments<T>& arguments, const Ghosts& ghosts, SiteRange range,
                    const PartialSums& sums) {
  using Stencil = WilsonStencil<T, Format, Ghosts>;
  using V = typename Stencil::V;
  // Two resident groups leave a thread 128 registers, which is too few for large spinors.
  constexpr int kResident = sizeof(typename Stencil::Full) <= 96 ? 2 : 1;
  const char* label = std::is_same_v<Ghosts, NoGhosts> ? "wilson hop" : "wilson boundary";
  const KernelInfo cost = hop_cost<T, Format>(label, arguments, range);
  range.input_bytes = bytes_for<T>(kRealsOf<typename Stencil::Full>) * range.members * range.lanes;
  for_each_site<V, kResident>(cost, range, HopWithEpilogue<Stencil>{{arguments, ghosts}}, sums);
}

template <class T, class Format>
void launch_wilson_hop(const HopArguments<T>& arguments, const HopTarget& target, Halo& halo) {
  using V = Lanes<RealOf<T>>;
  constexpr int kHalfReals = kRealsOf<HalfSpinor<V, Format::kColors>>;
  const auto pack = [&](const SiteRange& faces, const FaceAccess<T>& send) {
    const double count = faces.sites() * faces.members;
    for_each_site<V>({"wilson pack", count * kHalfReals,
                      count * (bytes_for<T>(2 * kHalfReals) + bytes_for<T>(kHalfReals))},
                     faces,
                     PackFaces<T, Format::kColors>{arguments.layout, arguments.in, send,
                                                   arguments.forward_sign});
  };
  overlap_halo<T>(halo, target, kHalfReals, pack,
                  [&](const SiteRange& range, const auto& ghosts, const PartialSums& sums) {
                    launch_stencil<T, Format>(arguments, ghosts, range, sums);
                  });
}

}  // namespace latko::detail
