#include "hop_links.hpp"

#include <cmath>

#include <latko/core/detail/device/transfer.hpp>
#include <latko/core/detail/lattice/displacement.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "gauge/force_sink.hpp"
#include "hop_list.hpp"
#include "link_phases.hpp"

namespace latko::detail {
namespace {

constexpr int kPhaseReals = stored_reals<double>(LinkCode::two_rows_and_phase, 3);

/// The last real of PhaseLinks.
LATKO_INLINE double encoded_phase(const ColorMatrix<double, 3>& u) {
  const Complex<double> phase = determinant(u);
  return std::tan(std::atan2(phase.im, phase.re) / 4);
}

template <int N>
struct GatherLinks {
  FieldAccess<double> out;
  GhostAccess links;
  SiteLayout layout;
  LinkPhases phases;
  int steps;
  bool is_staggered;
  double factor;

  LATKO_INLINE void operator()(const Work& work) const {
    using Link = ColorMatrix<double, N>;
    const int direction = work.member;
    const int mu = direction / 2;
    const bool forward = direction % 2 == 0;
    const Coordinate x = layout.coordinate(work.site);
    const Link link = links.load<Link>(layout, x + along(mu, forward ? 0 : -steps), mu);
    const double sign = is_staggered ? (forward ? 1 : -1) * phases.staggered_sign(x, mu) : 1;
    Link u =
        sign * factor * phases.of_boundary(x, direction, steps) * (forward ? link : adjoint(link));
    if constexpr (N == 3) {
      if (out.reals == kPhaseReals) u[2][0].re = encoded_phase(u);
    }
    LATKO_UNROLL
    for (int i = 0; i < kRealsOf<Link>; ++i) {
      if (i < out.reals) out.element(work.site, direction, i) = real_at(u, i);
    }
  }
};

/// Keeps the first reals of each link, as many as the kind of links that it writes.
template <class T, class Links>
struct ConvertLinks {
  FieldAccess<T> out;
  FieldAccess<double> in;
  double factor;

  LATKO_INLINE void operator()(const Work& work) const {
    constexpr bool kHasPhase = Links::kCode == LinkCode::two_rows_and_phase;
    constexpr int kReals = stored_reals<T>(Links::kCode, Links::kColors);
    Array<double, kReals> link{};
    LATKO_UNROLL
    for (int i = 0; i < (kHasPhase ? kPhaseReals : kReals); ++i)
      link[i] = factor * in.element(work.site, work.member, i);
    if constexpr (kHasPhase) {
      if (in.reals != kPhaseReals)
        link[kPhaseReals - 1] =
            encoded_phase(in.load<ColorMatrix<double, 3>>(work.site, work.member));
    }
    out.store(work.site, work.member, link);
  }
};

struct LargestReal {
  FieldAccess<double> links;
  int* hundredths;  // of its binary logarithm, rounded up, and counted from `kLowest`

  static constexpr double kLowest = -1100;

  LATKO_INLINE void operator()(const Work& work) const {
    double largest = 1e-300;
    for (int i = 0; i < links.reals; ++i)
      largest = std::fmax(largest, std::fabs(links.element(work.site, work.member, i)));
    const int level = static_cast<int>(100 * (std::log2(largest) - kLowest)) + 1;
    if (level > *hundredths) Kokkos::atomic_fetch_max(hundredths, level);
  }
};

/// At most 1% above the largest real of any link.
double bound_on(const Field<double>& links) {
  const Communicator& ranks = links.geometry().communicator();
  const Buffer result(ranks, "largest real", sizeof(int));
  for_each_site<double>({"largest real", 0, links.local_bytes()}, links.sites(),
                        LargestReal{links.access(), result.data<int>()});
  int hundredths = 0;
  copy_bytes(Route::device_to_host, &hundredths, result.data(), sizeof hundredths);
  return std::exp2(ranks.max(hundredths) / 100 + LargestReal::kLowest);
}

template <class T, class Links>
void convert_as(StoredLinks<T>& links, const StoredLinks<double>& exact, const HopLinks& all) {
  if constexpr (std::is_same_v<T, double>) {
    links = exact;
  } else if constexpr (Links::kCode != LinkCode::none) {
    using Stored = LinkStorage<T>;
    if (links.field.empty()) {
      links.field = {exact.field.geometry(),
                     {stored_reals<Stored>(Links::kCode, Links::kColors), exact.field.members()},
                     "hop links"};
    }
    if (Links::kCode == LinkCode::two_rows_and_phase) {
      links.scale = all.size;
    } else if (std::is_same_v<T, Half> && all.stencil == StencilKind::staggered) {
      links.scale = bound_on(exact.field);  // smeared links are not unitary
    }
    for_each_site<double>({"convert links", 0, links.local_bytes() + exact.local_bytes()},
                          links.field.sites(),
                          ConvertLinks<Stored, Links>{links.field.access(), exact.field.access(),
                                                      exact.scale / links.scale});
  }
}

}  // namespace

HopLinks::HopLinks(StencilKind stencil_kind, GaugeKind gauge_kind, const HopOptions& hop_options,
                   const LinkSource& source)
    : stencil(stencil_kind),
      kind(gauge_kind),
      options(hop_options),
      blocks(blocks_of(options.rep, kind.group)),
      distance(source.distance),
      size(source.size),
      has_far_(!source.far.empty()) {
  const HopFormat stored = format(Precision::float64);
  const auto allocate = [&](LinkCode code) {
    return Field<double>(
        source.near.geometry(),
        {stored_reals<double>(code, stored.colors), blocks.shape(kDirections).vectors},
        "hop links");
  };
  exact[0].field = allocate(stored.near);
  if (has_far_) exact[1].field = allocate(stored.far);
  if (options.rep != Representation::fundamental)
    map_.emplace(source.near.geometry().communicator(), kind.group, options.rep, blocks);
  LinkWork work;
  update(source, work);
  synchronize();  // the kernels read the work fields
}

void HopLinks::update(const LinkSource& source, LinkWork& work) {
  require(source.far.empty() != has_far_, "an update cannot add or remove the long links");
  require(distance >= kSinglePrecisionDistance || source.distance < kSinglePrecisionDistance,
          "an operator that was made for unitary links cannot take others; make a new one");
  size = source.size;
  for (int steps = 1; steps <= (has_far_ ? 3 : 1); steps += 2) {
    const Field<double>& links = steps == 1 ? source.near : source.far;
    StoredLinks<double>& out = exact[steps / 2];
    const Geometry& geometry = out.field.geometry();
    require_shape("a hop's update", links, geometry, link_shape(kind.group.colors()));
    out.scale = out.field.shape().reals == kPhaseReals ? size : 1;
    // The kernel supplies the phases of other representations, whose links may be real.
    const LinkPhases phases(geometry, map_ ? BoundaryPhases{1.0, 1.0, 1.0, 1.0} : options.boundary,
                            kind.boundary);
    const Field<double> gathered =
        map_ ? work.gathered.get(geometry, {links.shape().reals, kDirections}) : out.field;
    with_colors(kind.group.colors(), [&](auto n) {
      for_each_site<double>(
          {"hop links", 0, links.local_bytes() + gathered.local_bytes()},
          stencil_range(gathered, links.local_bytes()),
          GatherLinks<n>{gathered.access(), work.ghosts.fetch(links, steps), geometry.layout(),
                         phases, steps, stencil == StencilKind::staggered, 1 / out.scale});
    });
    if (map_) map_->forward(out.field, gathered);
  }
}

HopFormat HopLinks::format(Precision precision) const {
  const int colors = blocks.block;
  if (options.rep != Representation::fundamental) {
    const bool fits_registers = blocks.is_real && blocks.colors == Su2Adjoint::kColors;
    return {stencil, colors, blocks.is_real ? LinkCode::real : LinkCode::whole, LinkCode::none,
            !fits_registers};
  }
  const double allowed =
      precision == Precision::float64 ? kDoublePrecisionDistance : kSinglePrecisionDistance;
  // A CPU is short of arithmetic as soon as it is short of bandwidth, so it gains nothing.
  const bool is_worth_it = distance < allowed && colors == 3 && kTiled;
  const bool compresses =
      options.recon == Recon::automatic ? is_worth_it : options.recon != Recon::whole;
  const LinkCode compressed =
      stencil == StencilKind::wilson ? LinkCode::two_rows : LinkCode::two_rows_and_phase;
  const LinkCode furthest = compresses ? compressed : LinkCode::whole;
  return {stencil, colors, has_far_ ? LinkCode::whole : furthest,
          has_far_ ? furthest : LinkCode::none};
}

template <class T>
void HopLinks::convert([[maybe_unused]] NearAndFar<T>& links) const {
  with_hop_kernel<T>(format(kPrecisionOf<T>), [&](auto kernel) {
    convert_as<T, typename decltype(kernel)::Near>(links[0], exact[0], *this);
    convert_as<T, typename decltype(kernel)::Far>(links[1], exact[1], *this);
  });
}

template void HopLinks::convert(NearAndFar<Half>&) const;
template void HopLinks::convert(NearAndFar<float>&) const;
template void HopLinks::convert(NearAndFar<double>&) const;

}  // namespace latko::detail
