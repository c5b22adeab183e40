#include "hop_links.hpp"

#include <algorithm>
#include <cmath>

#include <latko/core/detail/device/transfer.hpp>
#include <latko/core/detail/lattice/displacement.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "gauge/force_sink.hpp"
#include "hop_list.hpp"
#include "link_phases.hpp"

namespace latko::detail {
namespace {

using Su3Link = ColorMatrix<double, 3>;

/// The reals of a link in a code, followed by others that are not stored.
template <class Real>
LATKO_INLINE Su3Link encoded(LinkCode code, const Su3Link& u) {
  Su3Link reals = u;
  if (is_stereographic(code)) {
    double t[8];
    to_eight_reals<Real>(t, u);
    LATKO_UNROLL
    for (int i = 0; i < 8; ++i) real_at(reals, i) = t[i];
  }
  if (has_phase(code)) {
    const Complex<double> phase = determinant(u);
    const double t = std::tan(std::atan2(phase.im, phase.re) / 4);
    real_at(reals, ThirteenReals::kPhaseAt) = t;
    if (is_stereographic(code)) real_at(reals, NineReals::kPhaseAt) = t;
  }
  return reals;
}

template <int N>
struct GatherLinks {
  FieldAccess<double> out;
  LinkCode code;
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
    if constexpr (N == 3) u = encoded<double>(code, u);
    LATKO_UNROLL
    for (int i = 0; i < kRealsOf<Link>; ++i) {
      if (i < out.reals) out.element(work.site, direction, i) = real_at(u, i);
    }
  }
};

template <class T, class Links>
struct ConvertLinks {
  static constexpr LinkCode kCode = Links::kCode;
  static constexpr int kReals = stored_reals<double>(kCode, Links::kColors);

  FieldAccess<T> out;
  FieldAccess<double> in;
  LinkCode in_code;
  double factor;
  SiteLayout layout;
  LinkPhases phases;

  LATKO_INLINE void operator()(const Work& work) const {
    Array<double, stored_reals<T>(kCode, Links::kColors)> link{};
    if (in_code == kCode && !is_stereographic(kCode)) {
      LATKO_UNROLL
      for (int i = 0; i < kReals; ++i) link[i] = factor * in.element(work.site, work.member, i);
    } else if constexpr (lacks_last_row(kCode) || has_phase(kCode)) {
      Su3Link reals = encoded<T>(kCode, factor * decoded(work));
      LATKO_UNROLL
      for (int i = 0; i < kReals; ++i) link[i] = real_at(reals, i);
      if (has_phase(in_code)) link[kReals - 1] = in.element(work.site, work.member, in.reals - 1);
    } else if constexpr (kCode == LinkCode::whole && Links::kColors == 3) {
      // The last row of φ U, where two rows would give conj(φ)² times that of U.
      Su3Link u = decoded(work);
      const Complex<double> phi = phases.of_boundary(layout.coordinate(work.site), work.member, 1);
      const double square = real_dot(phi, phi);
      u[2] = (square > 0 ? 1 / (square * square) : 0) * (phi * phi * phi) * last_row(u);
      link = same_bits<decltype(link)>(u);
    }
    out.store(work.site, work.member, link);
  }

  /// Unless the code is `whole`, only the first two rows are the link's.
  LATKO_INLINE Su3Link decoded(const Work& work) const {
    Array<double, kRealsOf<Su3Link>> stored{};
    LATKO_UNROLL
    for (int i = 0; i < kRealsOf<Su3Link>; ++i) {
      if (i < in.reals) stored[i] = in.element(work.site, work.member, i);
    }
    return is_stereographic(in_code) ? special_unitary_from<LinkCode::eight>(stored)
                                     : same_bits<Su3Link>(stored);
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
      links.code = Links::kCode;
      links.field = {exact.field.geometry(),
                     {stored_reals<Stored>(Links::kCode, Links::kColors), exact.field.members()},
                     "hop links"};
    }
    if (has_phase(Links::kCode)) {
      links.scale = all.size;
    } else if (std::is_same_v<T, Half> && all.stencil == StencilKind::staggered) {
      links.scale = bound_on(exact.field);  // smeared links are not unitary
    }
    for_each_site<double>(
        {"convert links", 0, links.local_bytes() + exact.local_bytes()}, links.field.sites(),
        ConvertLinks<Stored, Links>{links.field.access(),
                                    exact.field.access(),
                                    exact.code,
                                    exact.scale / links.scale,
                                    exact.field.geometry().layout(),
                                    {exact.field.geometry(), all.options.boundary}});
  }
}

}  // namespace

bool has_unit_phases(GaugeKind kind, const BoundaryPhases& phases) {
  const auto is_unit = [](const std::complex<double>& phase) {
    return std::abs(std::norm(phase) - 1) < kDoublePrecisionDistance;
  };
  return !kind.is_open() && std::all_of(phases.begin(), phases.end(), is_unit);
}

HopLinks::HopLinks(StencilKind stencil_kind, GaugeKind gauge_kind, const HopOptions& hop_options,
                   const LinkSource& source)
    : stencil(stencil_kind),
      kind(gauge_kind),
      options(hop_options),
      blocks(blocks_of(options.rep, kind.group)),
      distance(source.distance),
      size(source.size),
      slices(source.slices),
      has_far_(!source.far.empty()) {
  const HopFormat stored = format(Precision::float64);
  const auto allocate = [&](LinkCode code) {
    const FieldShape shape{stored_reals<double>(code, stored.colors),
                           blocks.shape(kDirections).vectors};
    return StoredLinks<double>{{source.near.geometry(), shape, "hop links"}, code};
  };
  exact[0] = allocate(stored.near);
  if (has_far_) exact[1] = allocate(stored.far);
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
    out.scale = has_phase(out.code) ? size : 1;
    // The kernel supplies the phases of other representations, whose links may be real.
    const LinkPhases phases(geometry, map_ ? BoundaryPhases{1.0, 1.0, 1.0, 1.0} : options.boundary,
                            kind.boundary);
    const Field<double> gathered =
        map_ ? work.gathered.get(geometry, {links.shape().reals, kDirections}) : out.field;
    with_colors(kind.group.colors(), [&](auto n) {
      for_each_site<double>(
          {"hop links", 0, links.local_bytes() + gathered.local_bytes()},
          stencil_range(gathered, links.local_bytes()),
          GatherLinks<n>{gathered.access(), out.code, work.ghosts.fetch(links, steps),
                         geometry.layout(), phases, steps, stencil == StencilKind::staggered,
                         1 / out.scale});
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
  const bool is_half = precision == Precision::fixed16;
  int reals = reals_of(options.recon);
  if (options.recon == Recon::automatic && is_worth_it) {
    // Slices share their links, so they gain less from fewer bytes than they lose by rebuilding.
    if (slices > 1) reals = is_half ? 18 : 12;
    if (slices == 1) reals = has_unit_phases(kind, options.boundary) ? 8 : 12;
  }
  // 16 bits have too short a range for eight reals.
  const bool is_shortest = reals < 12 && !is_half;
  const LinkCode without_phase = is_shortest ? LinkCode::eight : LinkCode::two_rows;
  const LinkCode with_phase =
      is_shortest ? LinkCode::eight_and_phase : LinkCode::two_rows_and_phase;
  const LinkCode compressed = stencil == StencilKind::wilson ? without_phase : with_phase;
  const LinkCode furthest = reals < 18 ? compressed : LinkCode::whole;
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
