#include <latko/operators/gauge/flow.hpp>

#include <latko/core/profile.hpp>
#include <latko/io/plaquette.hpp>
#include <latko/operators/gauge/gauge_loops.hpp>
#include <latko/operators/gauge/momenta.hpp>
#include <latko/operators/observables.hpp>

#include "gauge_checks.hpp"
#include "support/gauge_transform.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(FlowSteps);

/// Lüscher's step from HMC's force and link update.
void step_by_force(const GaugeField& gauge, double length) {
  GaugeLoops loops(gauge.geometry());
  const Field<double> exponent(gauge.geometry(), gauge.links().shape());
  for (const auto& [of_last, of_z] : {std::pair{0.0, 0.25}, {-17.0 / 9, 8.0 / 9}, {-1.0, 0.75}}) {
    axpby(exponent, 0, exponent, of_last);
    loops.add_derivative(ForceTarget::kick(exponent, of_z * length, gauge), gauge,
                         {-1.0 * gauge.colors()});
    move_links(gauge, exponent, 1);
  }
}

void expect_same_points(const FlowHistory& a, const FlowHistory& b, double tolerance) {
  ASSERT_EQ(a.points.size(), b.points.size());
  for (std::size_t i = 0; i < a.points.size(); ++i) {
    EXPECT_EQ(a.points[i].t, b.points[i].t);
    EXPECT_NEAR(a.points[i].t2E / b.points[i].t2E, 1, tolerance);
    EXPECT_NEAR(a.points[i].t2E_plaquette / b.points[i].t2E_plaquette, 1, tolerance);
    EXPECT_NEAR(a.points[i].topological_charge, b.points[i].topological_charge, tolerance);
  }
}

Geometry small_flow_lattice() {
  return Lattice{"", {4, 2, 4, 2}, {true, false, false, false}, HaloPath::automatic, 1}.geometry();
}

TEST_P(FlowSteps, EqualThoseMadeOfTheGaugeForce) {
  for (const int colors : {2, 3}) {
    const GaugeField gauge = random_gauge(geometry, colors, {3});
    const GaugeField expected = copy_of_gauge(gauge);
    // An odd and an even number of steps end in different fields.
    const int steps = colors - 1;
    EXPECT_EQ(wilson_flow(gauge, steps * 0.125, 0.125), 0.125);
    for (int i = 0; i < steps; ++i) step_by_force(expected, 0.125);
    EXPECT_LT(largest_difference(gauge.links(), expected.links()), 1e-13);
    // It would count what a kernel left in an empty lane.
    EXPECT_LT(distance_from_group(gauge), 1e-14);
  }
}

TEST_P(FlowSteps, GiveAGaugeInvariantHistory) {
  for (const int colors : {2, 3}) {
    const GaugeTransform transform(geometry, colors);
    const FlowOptions options{0.04, 0.02, 0.02, colors == 2 ? 0 : 1e-2};
    const GaugeField gauge = transform.original();
    const FlowHistory history = flow_history(gauge, options);
    expect_same_points(history, flow_history(transform.transformed(), options), 1e-12);
    ASSERT_EQ(history.points.size(), 2U);
    const FlowPoint& last = history.points.back();
    EXPECT_DOUBLE_EQ(last.t2E, 0.04 * 0.04 * field_strength_sums(gauge).energy_density);
    EXPECT_DOUBLE_EQ(last.t2E_plaquette, 12 * colors * 0.04 * 0.04 * (1 - plaquette(gauge)));
    EXPECT_EQ(last.topological_charge, field_strength_sums(gauge).topological_charge);
  }
}

TEST(AdaptiveFlow, AgreesWithFineStepsAndTakesFewer) {
  const Geometry geometry = small_flow_lattice();
  for (const int colors : {2, 3}) {
    const auto start = [&] { return weak_random_gauge(geometry, colors, 0.3, {4}); };
    const GaugeField exact = start();
    const FlowHistory fine = flow_history(exact, {1, 0.004, 0.3});
    int fewer_steps = 0;
    for (const double tolerance : {1e-3, 1e-5}) {
      const GaugeField gauge = start();
      const FlowHistory adaptive = flow_history(gauge, {1, 0.1, 0.3, tolerance});
      expect_same_points(adaptive, fine, 10 * tolerance);
      EXPECT_LT(largest_difference(gauge.links(), exact.links()), tolerance);
      EXPECT_GT(adaptive.rejected, 0);
      EXPECT_GT(adaptive.steps, fewer_steps);
      EXPECT_LT(adaptive.steps, fine.steps / 2);
      EXPECT_TRUE(world().is_same_on_all(adaptive.step));
      fewer_steps = adaptive.steps;
    }
  }
}

TEST(AdaptiveFlow, StaysStableWhereTheErrorAllowsAnyStep) {
  const FlowHistory history = flow_history({small_flow_lattice(), 2}, {3, 1, 0, 1e-6});
  EXPECT_EQ(history.steps, 20);
  EXPECT_DOUBLE_EQ(history.step, 0.15);
  EXPECT_EQ(history.points.at(0).t2E, 0);
}

TEST(FlowPoints, FallOnMultiplesAndOnTheEnd) {
  const GaugeField gauge(small_flow_lattice(), 2);
  const auto expect = [&](const FlowOptions& options, const Scalars& times, int steps) {
    const FlowHistory history = flow_history(gauge, options);
    Scalars found;
    for (const FlowPoint& point : history.points) found.push_back(point.t);
    EXPECT_EQ(found, times);
    EXPECT_EQ(history.steps, steps);
  };
  expect({0.5, 0.05, 0.1}, {0.1, 0.2, 0.3, 0.4, 0.5}, 10);
  expect({0.25, 0.04, 0.1}, {0.1, 0.2, 0.25}, 8);
  expect({0.1, 0.05}, {0.1}, 2);
  expect({0.1, 0.05, 7}, {0.1}, 2);
  expect({0, 0.05, 0.1}, {}, 0);
  // Only the step up to the last point would be unstable.
  expect({0.38, 0.19, 0.2}, {0.2, 0.38}, 38);
}

TEST(FlowPoints, AndStepsAllocateNothing) {
  const GaugeField gauge = weak_random_gauge(small_flow_lattice(), 2, 0.2, {5});
  for (const double tolerance : {0.0, 1e-2}) {
    const auto allocations = [&](double time) {
      const std::int64_t before = profile().allocations;
      flow_history(gauge, {time, 0.01, 0.01, tolerance});
      return profile().allocations - before;
    };
    allocations(0.01);
    EXPECT_EQ(allocations(0.01), allocations(0.04));
  }
}

TEST(FlowOptionsCheck, RefusesWhatCannotBeDone) {
  EXPECT_REFUSED(check_flow({-1}), "flow time");
  EXPECT_REFUSED(check_flow({1, 0}), "flow step");
  EXPECT_REFUSED(check_flow({1, 1e-7}), "a millionth");
  EXPECT_REFUSED(check_flow({1, 0.01, -1}), "between the flow's points");
  EXPECT_REFUSED(check_flow({1, 0.01, 1e-300}), "100000 points");
  for (const double tolerance : {-1.0, 1e-13, 1.0, std::nan("")})
    EXPECT_REFUSED(check_flow({1, 0.01, 0, tolerance}), "tolerance");
  EXPECT_REFUSED(check_flow({1e5, 1}), "a million steps");
  EXPECT_REFUSED(check_flow({1e300, 0.01, 0, 1e-5}), "a million steps");
}

/// Unequal intervals up to t = 4.
Scalars flow_times(int count) {
  Scalars t;
  for (int i = 1; i <= count; ++i) t.push_back(4 * (i + (i % 2) * 0.25) / count);
  return t;
}

Scalars flow_curve(Scalars t, double (*t2e)(double)) {
  std::transform(t.begin(), t.end(), t.begin(), t2e);
  return t;
}

TEST(FlowScales, AreExactForACubicAtAnyPlaceInTheList) {
  const Scalars t = flow_times(16);
  const Scalars t2e = flow_curve(t, [](double x) { return 0.05 * x + 0.01 * x * x * x; });
  for (const double x : {0.9, 1.7, 2.0, 3.95}) {
    EXPECT_NEAR(flow_t0(t, t2e, 0.05 * x + 0.01 * x * x * x), x, 1e-13);
    EXPECT_NEAR(flow_w0(t, t2e, 0.05 * x + 0.03 * x * x * x), std::sqrt(x), 1e-13);
  }
}

TEST(FlowScales, HaveErrorsOfFourthOrder) {
  for (const int count : {16, 32, 64}) {
    const Scalars t = flow_times(count);
    const Scalars t2e = flow_curve(t, [](double x) { return 0.2 * std::pow(x, 0.6); });
    const double bound = 0.05 * std::pow(4.0 / count, 4);
    EXPECT_NEAR(flow_t0(t, t2e), std::pow(1.5, 1 / 0.6), bound);
    EXPECT_NEAR(flow_w0(t, t2e, 0.18), std::pow(1.5, 0.5 / 0.6), bound);
  }
}

TEST(FlowScales, AreNotNumbersUnlessClosePointsEncloseThem) {
  for (const auto scale : {flow_t0, flow_w0}) {
    const Scalars t{1, 2, 3, 4};
    const Scalars line{0.1, 0.2, 0.3, 0.4};
    EXPECT_TRUE(std::isfinite(scale(t, line, 0.25)));
    for (const double reference : {0.05, 0.15, 0.45})
      EXPECT_TRUE(std::isnan(scale(t, line, reference)));
    EXPECT_TRUE(std::isnan(scale({2, 3}, {0.2, 0.3}, 0.25)));
    EXPECT_TRUE(std::isnan(scale({}, {}, 0.3)));
    EXPECT_TRUE(std::isnan(scale(t, {0.1, 0.2, 0.3, std::nan("")}, 0.25)));
    EXPECT_REFUSED(scale(t, {0.1}, 0.3), "4 times, but 1 values");
    EXPECT_REFUSED(scale({1, 2, 2, 3}, line, 0.3), "must rise");
    EXPECT_REFUSED(scale(t, line, 0), "positive");
  }
}

}  // namespace
}  // namespace latko::test
