#include "link_checks.hpp"

#include <latko/comms/site_kernel.hpp>
#include <latko/core/detail/lattice/group_list.hpp>

namespace latko::detail {
namespace {

using V = Lanes<double>;

/// The sums of the traces and of the norms, and the counts of links off the group, and of those
/// among them that close the time and are zero or negated.
template <class G>
std::array<double, 5> survey_links(const GaugeField& gauge) {
  const SiteReader<site::ColorMatrix<G::kColors>> links(gauge);
  const double last_time = gauge.geometry().size()[kTime] - 1;
  const auto access = gauge.links().access();
  return latko::sum_over_sites(
      "check links", gauge.links(), LATKO_SITE(x) {
        constexpr double kLimit = LinkSurvey::kLargestDistance * LinkSurvey::kLargestDistance;
        const V one = broadcast<V>(1);
        const auto u = links(x);
        access.template prefetch<kRealsOf<site::ColorMatrix<G::kColors>>, Cache::second>(
            {x.home.cell + 1, x.home.lane}, x.vector);
        const V norm = real_dot(u, u);
        const V is_off_group = G::squared_distance(u, one) < kLimit ? V{} : one;
        if (x.vector != kTime) return Array<V, 5>{trace(u).re, norm, is_off_group, V{}, V{}};
        const V closes = x.coordinate(kTime) == last_time ? is_off_group : V{};
        return Array<V, 5>{trace(u).re, norm, is_off_group, norm == 0 ? closes : V{},
                           G::squared_distance(-u, one) < kLimit ? closes : V{}};
      });
}

}  // namespace

LinkSurvey survey_of(const GaugeField& gauge) {
  const auto [traces, norm, off_group, zero, negated] =
      with_group(gauge.group(), [&](auto group) { return survey_links<decltype(group)>(gauge); });
  const auto slice =
      static_cast<double>(gauge.geometry().volume()) / gauge.geometry().size()[kTime];
  const double mean_trace =
      traces / (static_cast<double>(gauge.geometry().volume()) * kDimensions * gauge.colors());
  if (negated == slice)
    return {std::isfinite(norm), StoredBoundary::antiperiodic, off_group - slice, mean_trace};
  if (zero == slice)
    return {std::isfinite(norm), StoredBoundary::open, off_group - slice, mean_trace};
  return {std::isfinite(norm), StoredBoundary::periodic, off_group, mean_trace};
}

void negate_boundary(const GaugeField& gauge) {
  const Geometry& geometry = gauge.geometry();
  const int last = geometry.size()[kTime] - 1 - geometry.origin()[kTime];
  const SiteLayout layout = geometry.layout();
  const auto links = gauge.links().access();
  for_each_site<double>(
      {"negate links"}, SiteRange(layout, Parity::all), LATKO_LAMBDA(const Work& work) {
        if (layout.coordinate(work.site)[kTime] != last) return;
        for (int i = 0; i < links.reals; ++i) links.element(work.site, kTime, i) *= -1;
      });
}

}  // namespace latko::detail
