#include <latko/operators/gauge/wilson_loops.hpp>

#include <latko/operators/stout.hpp>

#include "gauge_checks.hpp"
#include "support/gauge_transform.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(WilsonLoops);

double loop_on_host(const Geometry& geometry, const HostLinks& u, int r, int t) {
  double sum = 0;
  for (std::int64_t site = 0; site < geometry.local_volume(); ++site) {
    const Coordinate x = geometry.origin() + coordinate_of(site, geometry.local_size());
    for (int i = 0; i < kTime; ++i) {
      const HostLinks::Link out =
          HostLinks::times(u.line(x, i, r), u.line(shifted(x, i, r, geometry.size()), kTime, t));
      const HostLinks::Link back = HostLinks::times(
          u.line(x, kTime, t), u.line(shifted(x, kTime, t, geometry.size()), i, r));
      sum += out.cwiseProduct(back.conjugate()).sum().real() / static_cast<double>(out.rows());
    }
  }
  return world().sum(sum) / static_cast<double>(3 * geometry.volume());
}

TEST_P(WilsonLoops, AreTheProductsOfTheirLinksInAnyGauge) {
  const Coordinate& size = geometry.size();
  // On several ranks, these are larger than the smaller blocks.
  const int most_r = std::min({size[0], size[1], size[2], 3});
  const int most_t = std::min(size[kTime], 4);
  for (const int colors : {2, 3}) {
    const GaugeTransform transform(geometry, colors);
    const std::vector<Scalars> loops = wilson_loops(transform.transformed(), most_r, most_t);
    ASSERT_EQ(loops.size(), static_cast<std::size_t>(most_r));
    const HostLinks u(transform.original());
    for (const auto& [r, t] : {std::pair{1, 2}, {2, 1}, {most_r, most_t}})
      EXPECT_NEAR(loops[r - 1].at(t - 1), loop_on_host(geometry, u, r, t), 1e-14) << r << "x" << t;
  }
}

TEST(WilsonLoopSides, MayReachTheLatticeButNotExceedIt) {
  const Geometry geometry =
      Lattice{"", {2, 4, 4, 2}, {true, true, true, true}, HaloPath::automatic, 3}.geometry();
  const GaugeField gauge = weak_random_gauge(geometry, 3, 0.1, {6});
  const int r = std::min(geometry.size()[0], geometry.size()[2]);
  const int t = geometry.size()[kTime];
  EXPECT_NEAR(wilson_loops(gauge, r, t).back().back(),
              loop_on_host(geometry, HostLinks(gauge), r, t), 1e-14);
  EXPECT_REFUSED(wilson_loops(gauge, r + 1, t), "Wilson loops on this lattice");
  EXPECT_REFUSED(wilson_loops(gauge, r, t + 1), "Wilson loops on this lattice");
  EXPECT_REFUSED(wilson_loops(gauge, 0, 1), "not 0 and 1");
  EXPECT_REFUSED(wilson_loops(gauge, 1, -1), "not 1 and -1");
}

LATKO_TEST_ON_LATTICES(SpatialStout);

TEST_P(SpatialStout, IsStoutSmearingWithoutTheTimeLinks) {
  for (const int colors : {2, 3}) {
    const GaugeField gauge = random_gauge(geometry, colors, {7});
    const Field<double> time_links = copy_of<double>(gauge.links().vector(kTime));
    // Time links of zero take their staples out of the sums.
    const GaugeField expected = copy_of_gauge(gauge);
    set_zero(expected.links().vector(kTime));
    stout_smear(expected, {2, 0.12});
    copy(expected.links().vector(kTime), time_links);
    stout_smear_in_space(gauge, {2, 0.12});
    EXPECT_LT(largest_difference(gauge.links(), expected.links()), 1e-14);
    EXPECT_EQ(largest_difference(gauge.links().vector(kTime), time_links), 0);
  }
}

}  // namespace
}  // namespace latko::test
