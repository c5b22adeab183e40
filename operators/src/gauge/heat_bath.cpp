#include <latko/operators/gauge/heat_bath.hpp>

#include <array>
#include <cmath>
#include <utility>

#include <latko/comms/detail/lattice/ghosts.hpp>
#include <latko/core/detail/lattice/displacement.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/open_ends.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "force_sink.hpp"
#include "su2_draw.hpp"

namespace latko {
namespace {

using detail::along;
using detail::CellPosition;
using detail::Work;
using V = Lanes<double>;

/// Updates the links along mu on one checkerboard. Their staples hold none of them, even at an
/// extent of 2, so it works in place.
template <int N>
struct UpdateLinks {
  using Link = ColorMatrix<V, N>;
  using Su2 = detail::Su2Row<V>;
  static constexpr int kSubgroups = N * (N - 1) / 2;

  detail::SiteLayout layout;
  Array<detail::GhostAccess, kDimensions> links;  // along each axis
  Coordinate origin;
  Coordinate size;
  int mu;
  bool has_halo;
  bool draws;  // or over-relaxes
  double beta;
  RandomKey key;
  detail::OpenEnds ends;
  double end_weight;  // of the plaquettes within an open end

  LATKO_INLINE void operator()(const Work& work) const {
    const CellPosition position = layout.position(work.site.cell);
    Link u = links[mu].field.template load<Link>(work.site, 0);
    // The link's part of S is −β Re tr W / N, and what multiplies U from the left does so to W.
    Link w = u * adjoint(staples(work.site, position));
    detail::LaneWords<V> site{};
    for (int lane = 0; draws && lane < kWidthOf<V>; ++lane) {
      const Coordinate x = origin + layout.coordinate({work.site.cell, work.site.lane + lane});
      set_lane(site, lane, static_cast<std::uint64_t>(index_of(x, size)));
    }
    LATKO_UNROLL
    for (int i = 0; i < N - 1; ++i) {
      LATKO_UNROLL
      for (int j = i + 1; j < N; ++j) {
        const Su2 g = subgroup_step(w, i, j, site);
        g.rotate(u, i, j);
        g.rotate(w, i, j);
      }
    }
    // Lanes without a link have held zeros throughout.
    links[mu].field.store(
        work.site, 0,
        detail::SpecialUnitary<N>::reunitarized(u, ends.has_link<V>(layout, work.site, mu)));
  }

  /// For g in the subgroup of the rows i and j, Re tr(g W) = k Re tr(g v†) / 2 + constant. The heat
  /// bath draws X = g v†, and over-relaxation takes X from v† to v.
  LATKO_INLINE Su2 subgroup_step(const Link& w, int i, int j,
                                 const detail::LaneWords<V>& site) const {
    constexpr double kTiny = 1e-100;
    Complex<V> a = conj(w[i][i]) + w[j][j];
    const Complex<V> b = conj(w[j][i]) - w[i][j];
    // Where k vanishes, any v will do.
    a.re = real_dot(a, a) + real_dot(b, b) < kTiny * kTiny ? broadcast<V>(kTiny) : a.re;
    const V k = square_root<V>(real_dot(a, a) + real_dot(b, b));
    const V scale = 1 / k;
    const Su2 v{scale * a, scale * b};
    if (!draws) return v * v;
    const int subgroup = j * (j - 1) / 2 + i;
    return detail::draw_su2<V>(beta / N * k, key, site, subgroup, kSubgroups) * v;
  }

  /// The sum of the six paths of three links from x to x + μ.
  LATKO_INLINE Link staples(const detail::Site& site, const CellPosition& position) const {
    const V spatial_weight = 1 + (end_weight - 1) * ends.at_end<V>(layout, site);
    Link sum{};
    LATKO_UNROLL_BY(1)
    for (int turn = 1; turn < kDimensions; ++turn) {
      const int nu = (mu + turn) % kDimensions;
      const V weight = mu == kTime || nu == kTime ? broadcast<V>(1) : spatial_weight;
      add_product(sum,
                  weight * links[nu].field.template load<Link>(site, 0) *
                      load(mu, site, position, along(nu, 1)),
                  adjoint(load(nu, site, position, along(mu, 1))));
      const Coordinate below = along(nu, -1);
      add_product(
          sum, weight * adjoint(load(nu, site, position, below)) * load(mu, site, position, below),
          load(nu, site, position, below + along(mu, 1)));
    }
    return sum;
  }

  LATKO_INLINE Link load(int axis, const detail::Site& site, const CellPosition& position,
                         const Coordinate& shift) const {
    const detail::Displaced<V> there(layout, position, site.lane, shift);
    Link link = there.load<Link>(links[axis].field, 0);
    if (!has_halo) return link;
    bool may_leave = false;
    LATKO_UNROLL
    for (int nu = 0; nu < kDimensions; ++nu) {
      const int x = position.x[nu] + shift[nu];
      may_leave |= links[axis].depth[nu] > 0 && (x < 0 || x >= layout.sub_extent[nu]);
    }
    if (may_leave) link = with_ghosts(link, axis, site, shift);
    return link;
  }

  /// Replaces the lanes whose shifted sites are beyond the rank's block.
  LATKO_INLINE_ON_GPU Link with_ghosts(Link link, int axis, detail::Site site,
                                       Coordinate shift) const {
    for (int lane = 0; lane < kWidthOf<V> && lane < layout.lanes; ++lane) {
      const auto reals =
          links[axis].at(layout, layout.coordinate({site.cell, site.lane + lane}) + shift, 0);
      if (reals.ghost == nullptr) continue;
      LATKO_UNROLL
      for (int i = 0; i < kRealsOf<Link>; ++i)
        set_lane(real_at(link, i), lane, reals.ghost[i * reals.stride]);
    }
    return link;
  }
};

}  // namespace

/// Each direction has ghosts of its own, so that only those that have changed travel.
struct HeatBath::Buffers {
  std::array<detail::Ghosts, kDimensions> ghosts;
};

HeatBath::HeatBath(Geometry geometry, double c_g)
    : geometry_(std::move(geometry)), c_g_(c_g), buffers_(std::make_shared<Buffers>()) {}

void HeatBath::visit_links(const GaugeField& gauge, double beta, const RandomKey* key) {
  detail::require(gauge.group().is_special_unitary(),
                  "the heat bath is for SU(N); make {} fields by HMC", gauge.group().name());
  detail::require_shape("a heat bath", gauge.links(), geometry_, link_shape(gauge.colors()));
  Array<detail::GhostAccess, kDimensions> links{};
  const auto fetch = [&](int mu) {
    links[mu] = buffers_->ghosts[mu].fetch(gauge.links().vector(mu), 1);
  };
  for (int mu = 0; mu < kDimensions; ++mu) fetch(mu);
  const bool has_halo = !(links[0].depth == Coordinate{});
  const double bytes = gauge.links().local_bytes();
  for (int mu = 0; mu < kDimensions; ++mu) {
    const RandomKey own = key != nullptr ? RandomKey{key->seed, key->stream + mu} : RandomKey{};
    for (const Parity parity : {Parity::even, Parity::odd}) {
      detail::SiteRange range(geometry_.layout(), parity);
      range.time_slices = geometry_.layout().sub_extent[kTime];
      range.input_bytes = bytes / range.cells;
      detail::with_colors(gauge.colors(), [&](auto n) {
        detail::for_each_site<V>({key != nullptr ? "heat bath" : "over-relaxation",
                                  13 * detail::product_flops(n) * range.sites(), 9 * bytes / 8},
                                 range,
                                 UpdateLinks<n>{geometry_.layout(),
                                                links,
                                                geometry_.origin(),
                                                geometry_.size(),
                                                mu,
                                                has_halo,
                                                key != nullptr,
                                                beta,
                                                own,
                                                {geometry_, gauge.boundary()},
                                                c_g_ / 2});
      });
      if (mu < kTime || parity == Parity::even) fetch(mu);
    }
  }
}

void HeatBath::sweep(const GaugeField& gauge, double beta, const RandomKey& key) {
  detail::require(beta >= 0 && std::isfinite(beta),
                  "the heat bath needs a finite beta that is not negative, not {}", beta);
  visit_links(gauge, beta, &key);
}

void HeatBath::overrelax(const GaugeField& gauge) { visit_links(gauge, 0, nullptr); }

void HeatBath::update(const GaugeField& gauge, double beta, const HeatBathParameters& parameters,
                      RandomKey key) {
  check_sweeps(parameters);
  for (int done = 0; done < parameters.sweeps; ++done, key.stream += kStreams) {
    sweep(gauge, beta, key);
    for (int i = 0; i < parameters.overrelaxation; ++i) overrelax(gauge);
  }
}

void check_sweeps(const HeatBathParameters& parameters) {
  detail::require(parameters.sweeps >= 1 && parameters.sweeps <= kMostSweeps,
                  "the heat-bath sweeps must be from 1 to {}, not {}", kMostSweeps,
                  parameters.sweeps);
  detail::require(parameters.overrelaxation >= 0 && parameters.overrelaxation <= kMostSweeps,
                  "the over-relaxation sweeps must be from 0 to {}, not {}", kMostSweeps,
                  parameters.overrelaxation);
}

}  // namespace latko
