#include <latko/core/gauge_field.hpp>

#include <cmath>

#include <latko/core/detail/lattice/group_distance.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/core/vector_ops.hpp>

namespace latko {
namespace {

using detail::Work;

FieldShape checked_shape(int colors) {
  detail::require(colors == 2 || colors == 3, "latko has the gauge groups SU(2) and SU(3), not SU(",
                  colors, ")");
  return link_shape(colors);
}

void set_diagonal(const Field<double>& links, int colors) {
  const auto access = links.access();
  detail::for_each_site<double>(
      {"unit links", 0, links.local_reals() * sizeof(double) / (2 * colors)}, links.sites(),
      LATKO_LAMBDA(const Work& work) {
        for (int i = 0; i < colors; ++i) {
          access.element(work.site, work.member, 2 * (colors + 1) * i) = 1;
        }
      });
}

template <int N>
struct GroupDistance {
  using V = Lanes<double>;
  detail::FieldAccess<double> links;
  int lanes;

  LATKO_INLINE V operator()(const Work& work) const {
    const auto u = links.load<ColorMatrix<V, N>>(work.site, work.member);
    return detail::squared_distance_from_group(u, detail::ones_in_lanes<V>(lanes));
  }
};

template <int N>
struct Orthonormalize {
  using V = Lanes<double>;
  detail::FieldAccess<double> links;
  double diagonal;
  int lanes;

  LATKO_INLINE void operator()(const Work& work) const {
    auto u = links.load<ColorMatrix<V, N>>(work.site, work.member);
    const V one = detail::ones_in_lanes<V>(lanes);
    const auto normalized = [&](const ColorVector<V, N>& row) {
      return 1 / square_root(real_dot(row, row) + (1 - one)) * row;
    };
    add_to_diagonal(u, diagonal * one);
    u[0] = normalized(u[0]);
    if constexpr (N == 3) {
      u[1] -= one * (contract(conj(u[0]), u[1]) * u[0]);
      u[1] = normalized(u[1]);
    }
    u[N - 1] = last_row(u);
    links.store(work.site, work.member, u);
  }
};

}  // namespace

GaugeField::GaugeField(const Geometry& geometry, int colors)
    : colors_(colors), links_(geometry, checked_shape(colors), "gauge field") {
  set_diagonal(links_, colors);
}

double distance_from_group(const GaugeField& gauge) {
  const Geometry& geometry = gauge.geometry();
  const double reals = gauge.links().local_reals();
  const double sum = detail::with_colors(gauge.colors(), [&](auto n) {
    return detail::sum_over_sites<Lanes<double>, 1>(
        geometry.reduction(), {"group distance", reals * 4 * n, reals * sizeof(double)},
        gauge.links().sites(),
        GroupDistance<n>{gauge.links().access(), geometry.layout().lanes})[0];
  });
  return std::sqrt(sum / static_cast<double>(kDimensions * geometry.volume()));
}

void detail::orthonormalize(const GaugeField& gauge, double diagonal) {
  const Field<double>& links = gauge.links();
  with_colors(gauge.colors(), [&](auto n) {
    for_each_site<Lanes<double>>(
        {"orthonormalize", 6 * links.local_reals(), 2 * links.local_bytes()}, links.sites(),
        Orthonormalize<n>{links.access(), diagonal, gauge.geometry().layout().lanes});
  });
}

void reunitarize(const GaugeField& gauge) { detail::orthonormalize(gauge, 0); }

double mean_link_norm(const Field<double>& links) {
  const int colors = detail::colors_of(links);
  detail::require_shape("a mean over links", links, links.geometry(), link_shape(colors));
  const Scalars norms = norm2(links);
  return (norms[0] + norms[1] + norms[2] + norms[3]) /
         static_cast<double>(links.geometry().volume() * kDimensions * colors);
}

}  // namespace latko
