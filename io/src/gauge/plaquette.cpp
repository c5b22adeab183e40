#include <latko/io/plaquette.hpp>

#include <latko/comms/detail/lattice/interior.hpp>
#include <latko/comms/padded_field.hpp>
#include <latko/core/detail/lattice/displacement.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

namespace latko {
namespace {

using detail::Work;
using V = Lanes<double>;

constexpr int kPlanes = 6;

template <int N>
struct Plaquette {
  using Link = ColorMatrix<V, N>;

  detail::SiteLayout layout;  // padded
  detail::FieldAccess<double> links;
  detail::Interior interior;
  int span;

  LATKO_INLINE V operator()(const Work& work) const {
    const detail::CellPosition position = layout.position(work.site.cell);
    V sum{};
    LATKO_UNROLL
    for (int mu = 0; mu < kDimensions; ++mu) {
      LATKO_UNROLL
      for (int nu = mu + 1; nu < kDimensions; ++nu) {
        sum += real_dot(two_steps(work.site, position, mu, nu),
                        two_steps(work.site, position, nu, mu));
      }
    }
    return interior.mask(sum, layout, work.site);
  }

  /// U_μ(x) U_ν(x + span μ)
  LATKO_INLINE Link two_steps(const detail::Site& site, const detail::CellPosition& position,
                              int mu, int nu) const {
    const detail::Displaced<V, 2> next(layout, position, site.lane, detail::along(mu, span));
    return links.load<Link>(site, mu) * next.load<Link>(links, nu);
  }
};

template <int N>
struct LinkTrace {
  detail::FieldAccess<double> links;

  LATKO_INLINE V operator()(const Work& work) const {
    return trace(links.load<ColorMatrix<V, N>>(work.site, work.member)).re;
  }
};

}  // namespace

double plaquette(const Field<double>& links, int span) {
  const Geometry& geometry = links.geometry();
  const int colors = detail::colors_of(links);
  detail::require_shape("a plaquette", links, geometry, link_shape(colors));
  detail::require(span >= 1 && span <= 4, "a plaquette's links span 1 to 4 sites, not ", span);
  const PaddedField padded(links, span);
  const detail::SiteLayout& layout = padded.field().geometry().layout();
  const detail::SiteRange range(layout, Parity::all);
  const double sum = detail::with_colors(colors, [&](auto n) {
    const double flops = range.sites() * kPlanes * n * n * 16 * n;
    return detail::sum_over_sites<V, 1>(
        geometry.reduction(), {"plaquette", flops, padded.field().local_reals() * sizeof(double)},
        range,
        Plaquette<n>{
            layout, padded.field().access(), {padded.margin(), geometry.local_size()}, span})[0];
  });
  return sum / (static_cast<double>(geometry.volume()) * kPlanes * colors);
}

double link_trace(const GaugeField& gauge) {
  const Field<double>& links = gauge.links();
  const double sum = detail::with_colors(gauge.colors(), [&](auto n) {
    const double reals = links.local_reals() / (2 * n);
    return detail::sum_over_sites<V, 1>(gauge.geometry().reduction(),
                                        {"link trace", reals, reals * sizeof(double)},
                                        links.sites(), LinkTrace<n>{links.access()})[0];
  });
  return sum / (static_cast<double>(gauge.geometry().volume()) * kDimensions * gauge.colors());
}

}  // namespace latko
