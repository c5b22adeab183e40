#include <latko/core/gauge_field.hpp>

#include <cmath>

#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/open_ends.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/core/lattice/time_slices.hpp>
#include <latko/core/vector_ops.hpp>

namespace latko {
namespace {

using detail::Work;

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

template <class G>
struct GroupDistance {
  using V = Lanes<double>;
  detail::FieldAccess<double> links;
  detail::SiteLayout layout;
  detail::OpenEnds ends;

  LATKO_INLINE V operator()(const Work& work) const {
    const auto u = links.load<ColorMatrix<V, G::kColors>>(work.site, work.member);
    return G::squared_distance(u, ends.has_link<V>(layout, work.site, work.member));
  }
};

template <class G>
struct Orthonormalize {
  using V = Lanes<double>;
  detail::FieldAccess<double> links;
  double diagonal;
  detail::SiteLayout layout;
  detail::OpenEnds ends;

  LATKO_INLINE void operator()(const Work& work) const {
    const V one = ends.has_link<V>(layout, work.site, work.member);
    auto u = one * links.load<ColorMatrix<V, G::kColors>>(work.site, work.member);
    add_to_diagonal(u, diagonal * one);
    links.store(work.site, work.member, G::reunitarized(u, one));
  }
};

void check_time_extent(const Geometry& geometry, GaugeKind kind) {
  detail::require(!kind.is_open() || geometry.size()[kTime] >= 4,
                  "open boundaries need at least 4 time slices, not {}", geometry.size()[kTime]);
}

}  // namespace

GaugeField::GaugeField(const Geometry& geometry, GaugeKind kind)
    : kind_(kind), links_(geometry, link_shape(colors()), "gauge field") {
  check_time_extent(geometry, kind);
  set_diagonal(links_, colors());
  const int times = geometry.size()[kTime];
  if (is_open()) set_time_slices_zero(links_.vector(kTime), times - 1, times);
}

GaugeField GaugeField::taken_as(GaugeKind kind) const {
  detail::require(kind.group.colors() == colors(), "an {} field cannot be taken as {}",
                  group().name(), kind.group.name());
  check_time_extent(geometry(), kind);
  GaugeField other = *this;
  other.kind_ = kind;
  return other;
}

int detail::colors_of(const Field<double>& matrices) {
  const int reals = matrices.shape().reals;
  const auto colors = static_cast<int>(std::lround(std::sqrt(reals / 2.0)));
  require(reals > 0 && link_shape(colors).reals == reals,
          "a field of {} reals on a site does not hold colour matrices", reals);
  return colors;
}

double distance_from_group(const GaugeField& gauge) {
  const Geometry& geometry = gauge.geometry();
  const double reals = gauge.links().local_reals();
  const double sum = detail::with_group(gauge.group(), [&](auto group) {
    return detail::sum_over_sites<Lanes<double>, 1>(
        geometry.reduction(),
        {"group distance", reals * 4 * gauge.colors(), reals * sizeof(double)},
        gauge.links().sites(),
        GroupDistance<decltype(group)>{
            gauge.links().access(), geometry.layout(), {geometry, gauge.boundary()}})[0];
  });
  return std::sqrt(sum / static_cast<double>(kDimensions * geometry.volume()));
}

void detail::orthonormalize(const GaugeField& gauge, double diagonal) {
  const Field<double>& links = gauge.links();
  with_group(gauge.group(), [&](auto group) {
    for_each_site<Lanes<double>>(
        {"orthonormalize", 6 * links.local_reals(), 2 * links.local_bytes()}, links.sites(),
        Orthonormalize<decltype(group)>{links.access(),
                                        diagonal,
                                        gauge.geometry().layout(),
                                        {gauge.geometry(), gauge.boundary()}});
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
