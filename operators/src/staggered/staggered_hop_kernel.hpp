// The staggered stencil, for every back end, precision and link format.
#pragma once

#include <latko/core/detail/lattice/site_loop.hpp>

#include "hop/hop_arguments.hpp"

namespace latko::detail {

/// Ghosts is FaceAccess<T> on the boundary, and NoGhosts in the interior.
template <class T, class Format, class Ghosts>
struct StaggeredStencil {
  using V = Lanes<RealOf<T>>;
  using Vector = ColorVector<V, 3>;

  StaggeredArguments<T> args;
  Ghosts ghosts;

  LATKO_INLINE V operator()(const Work& work) const {
    const CellPosition position = args.layout.position(work.site.cell);
    Vector sum{};
    if constexpr (Format::kReach == 3) {
      add_hops<typename Format::Far, 3>(sum, args.far, work, position);
      sum = args.far_scale * sum;
    }
    add_hops<typename Format::Near, 1>(sum, args.near, work, position);

    const SpinorOutput<T>& output = args.output;
    sum = output.scale * sum;
    Vector addend{};
    if (output.has_addend()) {
      addend = output.addend.template load<Vector>(work.site, work.member);
      sum += output.addend_scale * addend;
    }
    output.out.store(work.site, work.member, sum);
    return args.sums_dot ? real_dot(addend, sum) : real_dot(sum, sum);
  }

  template <class Links, int Steps>
  LATKO_INLINE void add_hops(Vector& sum, const FieldAccess<LinkStorage<T>>& links,
                             const Work& work, const CellPosition& position) const {
    constexpr int kReals = stored_reals<LinkStorage<T>>(Links::kCode, 3);
    LATKO_UNROLL
    for (int direction = 0; direction < kDirections; ++direction) {
      const Leap leap = args.layout.leap(position, direction, Steps);
      const Vector psi = neighbor<Steps>(work, position, leap, direction);
      sum += Links::multiply(links, work.site, direction, psi);
      complete_here(sum);
      if (work.member == 0)
        links.template prefetch<kReals, Cache::second>(work.site, direction + kDirections);
    }
  }

  template <int Steps>
  LATKO_INLINE Vector neighbor(const Work& work, [[maybe_unused]] const CellPosition& position,
                               const Leap& leap, int direction) const {
    if constexpr (!std::is_same_v<Ghosts, NoGhosts>) {
      const SiteLayout& layout = args.layout;
      const int mu = direction / 2;
      if (leap.layer >= 0 && ghosts.faces.has_halo[mu]) {
        Vector psi{};
        if (!ghosts.template is_whole<V>(layout, mu)) psi = local<Steps>(work, leap, direction);
        FacePlace place{direction, layout.face_index(position, mu), work.site.lane, work.member,
                        leap.layer};
        ghosts.load(psi, layout, place);
        // A leap over a whole sub-lattice also takes the lanes next to the outermost ones out.
        place.layer -= layout.sub_extent[mu];
        place.inset = 1;
        if (kMaxLanes > 1 && Steps > 1 && place.layer >= 0 &&
            layout.extent[mu] > layout.sub_extent[mu])
          ghosts.load(psi, layout, place);
        return psi;
      }
    }
    return local<Steps>(work, leap, direction);
  }

  /// The neighbour on a periodic block.
  template <int Steps>
  LATKO_INLINE Vector local(const Work& work, const Leap& leap, int direction) const {
    const SiteLayout& layout = args.layout;
    const Step first{leap.cell, leap.layer >= 0};
    const Step second{leap.cell, Steps > 1 && leap.layer >= layout.sub_extent[direction / 2]};
    const Site via = layout.neighbor<V>(work.site, first, direction);
    const Site site = layout.neighbor<V>(via, second, direction);
    auto psi = args.in.template load<Vector>(site, work.member);
    if (direction >= 4)
      args.in.template prefetch<kRealsOf<Vector>, Cache::first>(site, work.member + 1);
    layout.align_lanes(psi, via, second, direction);
    layout.align_lanes(psi, work.site, first, direction);
    return psi;
  }
};

/// Copies the cells near the rank's surface into the send buffer.
template <class T>
struct PackLayers {
  using V = Lanes<RealOf<T>>;

  SiteLayout layout;
  FieldAccess<T> in;
  FaceAccess<T> send;

  LATKO_INLINE void operator()(const Work& work) const {
    int direction = 0;
    while (work.position >= send.faces.first_position[direction + 1]) ++direction;
    const int mu = direction / 2;
    const int position = work.position - send.faces.first_position[direction];
    const int cells = layout.cells / layout.sub_extent[mu];
    const int layer = position / cells;
    const int inset = layer % layout.extent[mu] / layout.sub_extent[mu];
    send.store(layout, {direction, position % cells, work.site.lane, work.member, layer, inset},
               in.template load<ColorVector<V, 3>>(work.site, work.member));
  }
};

template <class T, class Format, class Ghosts>
void launch_stencil(const StaggeredArguments<T>& arguments, const Ghosts& ghosts, SiteRange range,
                    const PartialSums& sums) {
  constexpr double kSiteBytes = bytes_for<T>(staggered_shape().reals);
  constexpr int kLinks = Format::kReach == 3 ? 2 * kDirections : kDirections;
  const int addends = arguments.output.has_addend() ? 1 : 0;
  // A product for each link, and their sum: 570 or 1146.
  const double flops = 72 * kLinks - 6 + 12 * addends;
  const double link_bytes = kDirections * (bytes_for<LinkStorage<T>>(arguments.near.reals) +
                                           bytes_for<LinkStorage<T>>(arguments.far.reals));
  const KernelInfo cost{std::is_same_v<Ghosts, NoGhosts> ? "staggered hop" : "staggered edge",
                        range.sites() * range.members * flops,
                        range.sites() * (range.members * (2 + addends) * kSiteBytes + link_bytes)};
  // Slabs are sized for a stencil that spans three time slices.
  range.input_bytes = kSiteBytes * range.members * range.lanes * (2 * Format::kReach + 1) / 3;
  // In half precision it is short of threads, and in the others of registers.
  constexpr int kResident = std::is_same_v<T, Half> ? 4 : 2;
  for_each_site<Lanes<RealOf<T>>, kResident>(
      cost, range, StaggeredStencil<T, Format, Ghosts>{arguments, ghosts}, sums);
}

template <class T, class Format>
void launch_hop(const StaggeredArguments<T>& arguments, const HopTarget& target, Halo& halo) {
  constexpr int kReals = staggered_shape().reals;
  const auto pack = [&](const SiteRange& faces, const FaceAccess<T>& send) {
    for_each_site<Lanes<RealOf<T>>>(
        {"staggered pack", 0, 2 * faces.sites() * faces.members * bytes_for<T>(kReals)}, faces,
        PackLayers<T>{arguments.layout, arguments.in, send});
  };
  overlap_halo<T>(halo, target, kReals, pack,
                  [&](const SiteRange& range, const auto& ghosts, const PartialSums& sums) {
                    launch_stencil<T, Format>(arguments, ghosts, range, sums);
                  });
}

}  // namespace latko::detail
