#include <latko/operators/gauge/gauge_fixing.hpp>

#include <numeric>

#include <latko/core/profile.hpp>
#include <latko/io/plaquette.hpp>
#include <latko/operators/observables.hpp>

#include "gauge_checks.hpp"
#include "support/gauge_transform.hpp"

namespace latko::test {
namespace {

GaugeFixResult condition_on_host(const GaugeField& gauge, GaugeCondition condition) {
  const Geometry& geometry = gauge.geometry();
  const HostLinks u(gauge);
  const int n = gauge.colors();
  const int axes = condition == GaugeCondition::coulomb ? 3 : 4;
  const int times = geometry.size()[kTime];
  const auto traces = static_cast<double>(geometry.volume() * n);
  double functional = 0;
  Scalars slices(times);
  for (std::int64_t site = 0; site < geometry.volume(); ++site) {
    const Coordinate x = coordinate_of(site, geometry.size());
    HostLinks::Link sum = HostLinks::Link::Zero(n, n);
    for (int mu = 0; mu < axes; ++mu) {
      functional += u.at(x, mu).trace().real() / (axes * traces);
      sum += u.at(x, mu) - u.at(shifted(x, mu, -1, geometry.size()), mu);
    }
    HostLinks::Link divergence = 0.5 * (sum - sum.adjoint());
    divergence.diagonal().array() -= divergence.trace() / Number(n);
    slices[x[kTime]] += divergence.squaredNorm() * times / traces;
  }
  return {functional,
          axes == 3 ? *std::max_element(slices.begin(), slices.end())
                    : std::accumulate(slices.begin(), slices.end(), 0.0) / times,
          0};
}

GaugeField in_random_gauge(const GaugeField& gauge) {
  GaugeField result(gauge.geometry(), gauge.group());
  copy(result.links(), GaugeTransform(gauge.geometry(), gauge.colors()).links(gauge.links(), 1));
  return result;
}

/// Small, as each case takes a hundred sweeps or more. The first has empty lanes.
std::vector<Lattice> fixing_lattices() {
  return {{"Smallest", {2, 2, 2, 2}, {true, true, true, true}, HaloPath::staged, 2},
          {"Unequal", {4, 2, 6, 4}, {}, HaloPath::automatic, 3}};
}

using GaugeFix = OnLattices;
INSTANTIATE_TEST_SUITE_P(Lattices, GaugeFix, testing::ValuesIn(fixing_lattices()),
                         testing::PrintToStringParamName());

TEST_P(GaugeFix, ReachesItsConditionAndKeepsTheLoops) {
  for (const int colors : {2, 3}) {
    for (const GaugeCondition condition : {GaugeCondition::coulomb, GaugeCondition::landau}) {
      SCOPED_TRACE(name_of(condition) + std::to_string(colors));
      const GaugeField before = in_random_gauge(weak_random_gauge(geometry, colors, 0.2, {8}));
      const GaugeField gauge = copy_of_gauge(before);
      const GaugeFixResult result = fix_gauge(gauge, {condition});
      const GaugeFixResult expected = condition_on_host(gauge, condition);
      EXPECT_LE(result.theta, 1e-14);
      EXPECT_NEAR(std::sqrt(result.theta), std::sqrt(expected.theta), 1e-14);
      EXPECT_NEAR(result.functional, expected.functional, 1e-13);
      EXPECT_GT(result.functional, 0.7);
      EXPECT_NEAR(plaquette(gauge), plaquette(before), 1e-14);
      EXPECT_LT(std::abs(polyakov_loop(gauge) - polyakov_loop(before)), 1e-14);
      EXPECT_LT(distance_from_group(gauge), 1e-14);
      EXPECT_EQ(fix_gauge(gauge, {condition}).iterations, 0);
    }
  }
}

TEST_P(GaugeFix, UndoesATransformationOfTheUnitField) {
  for (const int colors : {2, 3}) {
    const GaugeField unit(geometry, colors);
    for (const auto& [condition, axes] :
         {std::pair{GaugeCondition::coulomb, 3}, {GaugeCondition::landau, 4}}) {
      SCOPED_TRACE(name_of(condition) + std::to_string(colors));
      const GaugeField gauge = in_random_gauge(unit);
      EXPECT_NEAR(fix_gauge(gauge, {condition}).functional, 1, 1e-13);
      EXPECT_LT(largest_difference(gauge.links().subset(0, axes), unit.links().subset(0, axes)),
                1e-6);
    }
  }
}

TEST(GaugeFixFailure, LeavesTheLinksAndAllocatesNothingInASweep) {
  const GaugeField before = random_gauge(fixing_lattices()[0].geometry(), 3, {9});
  const GaugeField gauge = copy_of_gauge(before);
  const auto allocations = [&](int sweeps) {
    const std::int64_t start = profile().allocations;
    const std::string error = error_of<ConvergenceError>([&] {
      fix_gauge(gauge, {GaugeCondition::landau, 1e-14, sweeps});
    });
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "in " + std::to_string(sweeps) + " iterations",
                        error);
    return profile().allocations - start;
  };
  allocations(1);
  EXPECT_EQ(allocations(2), allocations(13));
  EXPECT_EQ(largest_difference(gauge.links(), before.links()), 0);
}

TEST(GaugeFixFailure, ComesAtOnceForBadOptionsOrLinks) {
  constexpr auto kLandau = GaugeCondition::landau;
  const GaugeField gauge(fixing_lattices()[0].geometry(), 2);
  for (const double tolerance : {0.0, 1e-30, std::nan("")})
    EXPECT_REFUSED(fix_gauge(gauge, {kLandau, tolerance}), "tolerance");
  EXPECT_REFUSED(fix_gauge(gauge, {kLandau, 1e-14, 0}), "iterations");
  EXPECT_REFUSED(fix_gauge(gauge, {kLandau, 1e-14, 10, 2}), "overrelaxation");
  axpby(gauge.links(), std::nan(""), gauge.links(), 1);
  EXPECT_REFUSED(fix_gauge(gauge, {}), "not finite");
}

}  // namespace
}  // namespace latko::test
