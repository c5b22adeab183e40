#include "link_checks.hpp"

#include <latko/comms/detail/lattice/interior.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

namespace latko::detail {
namespace {

// Single-precision links are unitary to about 1e-6.
constexpr double kLargestDistance = 1e-3;

using V = Lanes<double>;

/// The sum of the norms, and the counts of links off the group, and of those among them that close
/// the time and are zero or negated.
template <int N>
struct SurveyLinks {
  SiteLayout layout;
  FieldAccess<double> links;
  Interior last_slice;

  LATKO_INLINE Array<V, 4> operator()(const Work& work) const {
    const auto u = links.load<ColorMatrix<V, N>>(work.site, work.member);
    const V one = ones_in_lanes<V>(layout.lanes);
    const auto is_off = [&](const ColorMatrix<V, N>& link) {
      return SpecialUnitary<N>::squared_distance(link, one) < kLargestDistance * kLargestDistance
                 ? V{}
                 : one;
    };
    const V norm = real_dot(u, u);
    const V is_off_group = is_off(u);
    if (work.member != kTime || sum_lanes(is_off_group) == 0) return {norm, is_off_group, V{}, V{}};
    const V closes = last_slice.mask(is_off_group, layout, work.site);
    return {norm, is_off_group, norm == 0 ? closes : V{}, closes * (one - is_off(-one * u))};
  }
};

}  // namespace

LinkSurvey::LinkSurvey(const GaugeField& gauge) : colors_(gauge.colors()) {
  const Geometry& geometry = gauge.geometry();
  const int times = geometry.size()[kTime];
  const Interior last_slice{{0, 0, 0, times - 1 - geometry.origin()[kTime]}, geometry.local_size()};
  const Field<double>& links = gauge.links();
  const auto sums = with_colors(colors_, [&](auto n) {
    return sum_over_sites<V, 4>(
        geometry.reduction(), {"check links", 4 * n * links.local_reals(), links.local_bytes()},
        links.sites(), SurveyLinks<n>{geometry.layout(), links.access(), last_slice});
  });
  is_finite_ = std::isfinite(sums[0]);
  const auto slice = static_cast<double>(geometry.volume()) / times;
  if (sums[2] == slice) boundary_ = StoredBoundary::open;
  if (sums[3] == slice) boundary_ = StoredBoundary::antiperiodic;
  links_off_group_ = sums[1] - (boundary_ == StoredBoundary::periodic ? 0 : slice);
}

void LinkSurvey::check() const {
  require(is_finite_, "some links are not finite numbers");
  require(links_off_group_ == 0, static_cast<std::int64_t>(links_off_group_),
          " of the links are off SU(", colors_, ") by more than ", kLargestDistance);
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
