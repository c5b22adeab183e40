#include "link_checks.hpp"

#include <latko/comms/site_kernel.hpp>
#include <latko/core/detail/lattice/group_list.hpp>

namespace latko::detail {
namespace {

// Single-precision links are unitary to about 1e-6.
constexpr double kLargestDistance = 1e-3;

using V = Lanes<double>;

/// The sum of the norms, and the counts of links off the group, and of those among them that close
/// the time and are zero or negated.
template <class G>
std::array<double, 4> survey_links(const GaugeField& gauge) {
  const SiteReader<site::ColorMatrix<G::kColors>> links(gauge);
  const double last_time = gauge.geometry().size()[kTime] - 1;
  return latko::sum_over_sites(
      "check links", gauge.links(), LATKO_SITE(x) {
        constexpr double kLimit = kLargestDistance * kLargestDistance;
        const V one = broadcast<V>(1);
        const auto u = links(x);
        const V norm = real_dot(u, u);
        const V is_off_group = G::squared_distance(u, one) < kLimit ? V{} : one;
        if (x.vector != kTime) return Array<V, 4>{norm, is_off_group, V{}, V{}};
        const V closes = x.coordinate(kTime) == last_time ? is_off_group : V{};
        return Array<V, 4>{norm, is_off_group, norm == 0 ? closes : V{},
                           G::squared_distance(-u, one) < kLimit ? closes : V{}};
      });
}

}  // namespace

LinkSurvey::LinkSurvey(const GaugeField& gauge) : colors_(gauge.colors()) {
  const Geometry& geometry = gauge.geometry();
  const int times = geometry.size()[kTime];
  const auto sums =
      with_group(gauge.group(), [&](auto group) { return survey_links<decltype(group)>(gauge); });
  is_finite_ = std::isfinite(sums[0]);
  const auto slice = static_cast<double>(geometry.volume()) / times;
  if (sums[2] == slice) boundary_ = StoredBoundary::open;
  if (sums[3] == slice) boundary_ = StoredBoundary::antiperiodic;
  links_off_group_ = sums[1] - (boundary_ == StoredBoundary::periodic ? 0 : slice);
}

void LinkSurvey::check() const {
  require(is_finite_, "some links are not finite numbers");
  require(links_off_group_ == 0, "{} of the links are off SU({}) by more than {}",
          static_cast<std::int64_t>(links_off_group_), colors_, kLargestDistance);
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
