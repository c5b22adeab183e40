#include <latko/operators/hop/hop_derivative.hpp>

#include <latko/core/detail/lattice/displacement.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "gauge/force_sink.hpp"
#include "link_phases.hpp"
#include "wilson/spin_projection.hpp"

namespace latko {
namespace {

using detail::along;
using detail::Displaced;
using detail::FieldAccess;
using detail::Work;
using V = Lanes<double>;

/// As 1 + s γ_μ = h† h for the projection h to half spinors, the link of the representation has the
/// derivative Σ h₋y(x) h₋x(x+μ)† + h₊x(x) h₊y(x+μ)†, times the conjugate of its boundary phase.
template <class Fermions>
struct WilsonOuterProducts {
  using Link = ColorMatrix<V, Fermions::Group::kColors>;
  using Vector = ColorVector<V, Fermions::kColors>;
  // A small real derivative is cheaper to sum as it is, and to take to the group once.
  static constexpr bool kSumsReals = Fermions::kIsReal && Fermions::Group::kColors == 2;
  using Products = std::conditional_t<kSumsReals, Matrix<V, Fermions::kColors>, Link>;

  detail::SiteLayout layout;
  detail::ForceSink sink;
  FieldAccess<double> links;
  FieldAccess<double> y;  // a member is one spin
  FieldAccess<double> x;
  int spinors;
  detail::LinkPhases phases;

  LATKO_INLINE void operator()(const Work& work) const {
    const int mu = work.member;
    const detail::CellPosition position = layout.position(work.site.cell);
    const Displaced<V> here(layout, position, work.site.lane, {});
    const Displaced<V> next(layout, position, work.site.lane, along(mu, 1));
    const auto phase = detail::for_each_lane<V>(
        layout, position, work.site,
        [&](const Coordinate& site) { return conj(phases.of_boundary(site, 2 * mu, 1)); });
    Link u{};
    if constexpr (Fermions::kIsReal && !kSumsReals) u = links.load<Link>(work.site, mu);
    Products products{};
    for (int spinor = 0; spinor < spinors; ++spinor) {
      LATKO_UNROLL_BY(Fermions::kColors < 8 ? 2 : 1)
      for (int a = 0; a < 2; ++a) {
        add(products, u, phase * half(y, here, spinor, mu, a, -1),
            half(x, next, spinor, mu, a, -1));
        add(products, u, phase * half(x, here, spinor, mu, a, 1), half(y, next, spinor, mu, a, 1));
      }
    }
    if constexpr (kSumsReals) {
      u = links.load<Link>(work.site, mu);
      Link sum{};
      LATKO_UNROLL
      for (int a = 0; a < Fermions::kColors; ++a)
        Fermions::add_row_derivative(sum, u, a, products[a]);
      sink.put(work, sum);
    } else {
      sink.put(work, products);
    }
  }

  LATKO_INLINE static void add(Products& sum, [[maybe_unused]] const Link& u, const Vector& a,
                               const Vector& b) {
    if constexpr (kSumsReals) {
      LATKO_UNROLL
      for (int i = 0; i < kRealsOf<Products>; ++i)
        real_at(sum, i) += real_dot(a[i / Fermions::kColors], b[i % Fermions::kColors]);
    } else {
      Fermions::add_link_derivative(sum, u, a, b);
    }
  }

  LATKO_INLINE static Vector half(const FieldAccess<double>& field, const Displaced<V>& site,
                                  int spinor, int mu, int a, double sign) {
    const Complex<double> turn =
        detail::add_turned<double>({}, sign, detail::quarter_turns(mu, a), {1, 0});
    auto h = site.load<Vector>(field, kSpins * spinor + a);
    h += broadcast<V>(turn) *
         site.load<Vector>(field, kSpins * spinor + detail::partner_spin(mu, a));
    return h;
  }
};

/// 2 η x(x) x(x + steps μ)† times the conjugate boundary phase, with a minus sign on the even
/// sites.
struct StaggeredOuterProducts {
  using Vector = ColorVector<V, 3>;

  detail::SiteLayout layout;
  detail::ForceSink sink;
  FieldAccess<double> x;
  int vectors;
  int steps;
  detail::LinkPhases phases;

  LATKO_INLINE void operator()(const Work& work) const {
    const int mu = work.member;
    const detail::CellPosition position = layout.position(work.site.cell);
    const Displaced<V, 2> next(layout, position, work.site.lane, along(mu, steps));
    const auto factor =
        detail::for_each_lane<V>(layout, position, work.site, [&](const Coordinate& site) {
          const Coordinate global = phases.origin + site;
          const bool is_even = (global[0] + global[1] + global[2] + global[3]) % 2 == 0;
          return (is_even ? -2 : 2) * phases.staggered_sign(site, mu) *
                 conj(phases.of_boundary(site, 2 * mu, steps));
        });
    ColorMatrix<V, 3> sum{};
    for (int v = 0; v < vectors; ++v)
      add_outer_product(sum, x.load<Vector>(work.site, v), next.load<Vector>(x, v));
    sink.put(work, factor * sum);
  }
};

}  // namespace

void WilsonHopDerivative::add(const ForceTarget& target, const GaugeField& gauge,
                              const Field<double>& y, const Field<double>& x) {
  const int colors = dimension_of(options_.rep, gauge.group());
  const FieldShape shape{spinor_shape(colors).reals, x.vectors(), Parity::all, x.shape().slices};
  detail::require_shape("a hop's force", x, gauge.geometry(), shape);
  detail::require_shape("a hop's force", y, gauge.geometry(), shape);
  const bool is_adjoint = options_.rep == Representation::adjoint;
  const Field<double> padded_x = ghost_padding_.pad(0, x);
  const Field<double> padded_y = ghost_padding_.pad(1, y);
  const Field<double> links = is_adjoint ? ghost_padding_.pad(2, gauge.links()) : Field<double>();
  const Geometry& geometry = ghost_padding_.geometry();
  ghost_padding_.collect(target, [&](const ForceTarget& sum) {
    const double input_bytes = 2 * padded_x.local_bytes();
    const detail::SiteRange range = detail::stencil_range(sum.field, input_bytes);
    const double outer_flops =
        colors == 8 ? 4 * detail::product_flops(3) : (is_adjoint ? 4.0 : 8.0) * colors * colors;
    const KernelInfo cost{
        "wilson force", range.sites() * kDimensions * x.members() * 4 * outer_flops,
        input_bytes + detail::bytes_of(sum, is_adjoint) + (is_adjoint ? links.local_bytes() : 0)};
    detail::with_fermions(gauge.group(), options_.rep, [&](auto fermions) {
      detail::for_each_site<V, decltype(fermions)::Group::kColors == 2 ? 2 : 1>(
          cost, range,
          WilsonOuterProducts<decltype(fermions)>{geometry.layout(),
                                                  {sum, geometry, gauge.colors()},
                                                  links.access(),
                                                  padded_y.access().in_chunks(2 * colors),
                                                  padded_x.access().in_chunks(2 * colors),
                                                  x.members(),
                                                  {geometry, options_.boundary}});
    });
  });
}

void StaggeredHopDerivative::add(const ForceTarget& target, int steps, const Field<double>& x) {
  detail::require(steps == 1 || steps == 3, "staggered links take 1 or 3 steps, not {}", steps);
  detail::require_shape("a hop's force", x, x.geometry(), staggered_shape(x.vectors()));
  const Field<double> padded = ghost_padding_.pad(0, x);
  const Geometry& geometry = ghost_padding_.geometry();
  ghost_padding_.collect(target, [&](const ForceTarget& sum) {
    const detail::SiteRange range = detail::stencil_range(sum.field, padded.local_bytes());
    detail::for_each_site<V>(
        {"staggered force", range.sites() * kDimensions * (72 * x.vectors() + 54),
         padded.local_bytes() + detail::bytes_of(sum)},
        range,
        StaggeredOuterProducts{geometry.layout(),
                               {sum, geometry, 3},
                               padded.access(),
                               x.vectors(),
                               steps,
                               {geometry, boundary_}});
  });
}

}  // namespace latko
