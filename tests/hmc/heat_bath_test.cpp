// The heat bath and over-relaxation. tests/cli/lattice has the published plaquettes.

#include <latko/core/detail/lattice/lane_random.hpp>
#include <latko/core/profile.hpp>
#include <latko/ensemble/statistics.hpp>
#include <latko/hmc/gauge_action.hpp>
#include <latko/io/plaquette.hpp>
#include <latko/operators/gauge/heat_bath.hpp>

#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

TEST(LaneRandom, IsThePhiloxOfTheFields) {
  for (const RandomKey key : {RandomKey{}, RandomKey{0xFEDCBA9876543210, 0xFFFFFFF1}})
    EXPECT_NEAR(1 - detail::uniform_pair<double>(key, 0, 0)[0], random_uniform(key), 0x1p-52);
  // Random123's known answer for the digits of π is d16cfe09 94fdcceb 5001e420 24126ea1.
  const auto pair = detail::uniform_pair<double>({0x299F31D0A4093822, 0x13198A2E},
                                                 0x85A308D3243F6A88, 0x03707344);
  EXPECT_EQ(1 - pair[0], 0x0.d16cfe0994fdcp0);
  EXPECT_EQ(1 - pair[1], 0x0.5001e42024126p0);
}

TEST(LaneRandom, HasItsLogAndSineToRounding) {
  for (int i = 0; i <= 1000; ++i) {
    const double x = std::pow(0.964, i);
    EXPECT_NEAR(detail::lane_log(x), std::log(x), -1e-15 * std::log(x));
    EXPECT_NEAR(detail::lane_sin_pi(i / 1000.0 - 0.5), std::sin(M_PI * (i / 1000.0 - 0.5)), 1e-15);
  }
}

LATKO_TEST_ON_LATTICES(LocalUpdates);

TEST_P(LocalUpdates, OverRelaxationMovesTheLinksButKeepsTheAction) {
  for (const int colors : {2, 3}) {
    const GaugeField gauge = weak_random_gauge(geometry, colors, 0.5, {1});
    const auto start = copy_of<double>(gauge.links());
    const double before = plaquette(gauge);
    HeatBath(geometry).overrelax(gauge);
    EXPECT_NEAR(plaquette(gauge), before, 1e-13);
    EXPECT_GT(relative_error(gauge.links(), start), 0.3);
    EXPECT_LT(distance_from_group(gauge), 1e-14);
  }
}

TEST_P(LocalUpdates, KeepTheActionOfSu4WithOpenBoundaries) {
  if (geometry.size()[kTime] < 4 || geometry.local_volume() > 400)
    GTEST_SKIP() << "too short, or too slow";
  const GaugeField gauge(geometry, {4, TimeBoundary::open});
  HeatBath bath(geometry, 1.3);
  GaugeAction action(geometry, {GaugeActionKind::wilson, 1, 1, 0, 1.3});
  bath.sweep(gauge, 9, {1});
  const double before = action.action(gauge);
  bath.overrelax(gauge);
  EXPECT_NEAR(action.action(gauge) / before, 1, 1e-13);
  EXPECT_LT(distance_from_group(gauge), 1e-14);
}

TEST_P(LocalUpdates, GiveTheSameBitsOnOneRankWithoutHalosAndAllocateOnce) {
  for (const int colors : {2, 3}) {
    std::vector<Formula> ends;
    for (const Geometry& where : {geometry, Geometry(alone(), geometry.size())}) {
      const GaugeField gauge(where, colors);
      HeatBath bath(where);
      bath.sweep(gauge, 0.3, {1});
      const Profile before = profile();
      bath.update(gauge, 2, {2, 1}, {2});
      EXPECT_EQ(profile().allocations, before.allocations);
      EXPECT_LT(distance_from_group(gauge), 1e-14);
      ends.push_back(as_formula(gauge.links()));
    }
    EXPECT_TRUE(tabulate(geometry, link_shape(colors), ends[0]) ==
                tabulate(geometry, link_shape(colors), ends[1]));
  }
}

// A sweep ends with the links along t on the odd sites, so their staples are still those that they
// were drawn for. With Σ = k v and α = β k, x = Re tr(U v†) / 2 has the mean I₂(α) / I₁(α), and the
// mean square 1 − 3 I₂(α) / (α I₁(α)). Each other component has a third of what is left.
TEST(Su2HeatBath, DrawsEachLinkFromItsExactDistribution) {
  using Quaternion = std::array<Number, 2>;
  const auto times = [](const Quaternion& p, const Quaternion& q) {
    return Quaternion{p[0] * q[0] - p[1] * std::conj(q[1]), p[0] * q[1] + p[1] * std::conj(q[0])};
  };
  const auto dagger = [](const Quaternion& q) { return Quaternion{std::conj(q[0]), -q[1]}; };
  const Coordinate size{8, 12, 8, 16};
  const Geometry geometry(alone(), size);
  for (const double beta : {0.1, 0.35, 0.7, 2.3, 30.0}) {
    const GaugeField gauge(geometry, 2);
    HeatBath(geometry).sweep(gauge, beta, {static_cast<std::uint64_t>(100 * beta)});
    const Formula entry = as_formula(gauge.links());
    const auto u = [&](const Coordinate& x, int mu) {
      return Quaternion{entry(x, mu, 0), entry(x, mu, 1)};
    };
    std::array<std::vector<double>, 8> excesses;
    for (int index = 0; index < geometry.volume(); ++index) {
      const Coordinate x = coordinate_of(index, size);
      if ((x[0] + x[1] + x[2] + x[3]) % 2 == 0) continue;
      Quaternion sum{};
      for (int nu = 0; nu < kTime; ++nu) {
        const Coordinate below = shifted(x, nu, -1, size);
        const Quaternion upper = times(times(u(x, nu), u(shifted(x, nu, 1, size), kTime)),
                                       dagger(u(shifted(x, kTime, 1, size), nu)));
        const Quaternion lower = times(times(dagger(u(below, nu)), u(below, kTime)),
                                       u(shifted(below, kTime, 1, size), nu));
        sum = {sum[0] + upper[0] + lower[0], sum[1] + upper[1] + lower[1]};
      }
      const double k = std::hypot(std::abs(sum[0]), std::abs(sum[1]));
      const Quaternion drawn = times(u(x, kTime), dagger(sum));
      const std::array parts{drawn[0].real(), drawn[0].imag(), drawn[1].real(), drawn[1].imag()};
      const double mean = std::cyl_bessel_i(2, beta * k) / std::cyl_bessel_i(1, beta * k);
      const double square = mean / (beta * k);
      for (int i = 0; i < 4; ++i) {
        excesses[i].push_back(parts[i] / k - (i == 0 ? mean : 0));
        excesses[4 + i].push_back(std::pow(parts[i] / k, 2) - (i == 0 ? 1 - 3 * square : square));
      }
    }
    for (const std::vector<double>& series : excesses) {
      const Estimate estimate = estimate_mean(series);
      EXPECT_NEAR(estimate.mean, 0, 4 * estimate.error) << "at beta " << beta;
    }
  }
}

TEST(Su2HeatBath, RefusesImpossibleParameters) {
  const Geometry geometry(alone(), {2, 2, 2, 2});
  const GaugeField gauge(geometry, 2);
  HeatBath bath(geometry);
  EXPECT_REFUSED(bath.sweep(gauge, -1, {}), "not negative");
  EXPECT_REFUSED(bath.sweep(gauge, NAN, {}), "finite beta");
  EXPECT_REFUSED(bath.update(gauge, 1, {0, 4}, {}), "heat-bath sweeps");
  EXPECT_REFUSED(bath.update(gauge, 1, {1, -1}, {}), "over-relaxation sweeps");
  EXPECT_REFUSED(bath.overrelax(GaugeField({alone(), {2, 2, 2, 4}}, 2)), "a heat bath");
  EXPECT_REFUSED(bath.overrelax(GaugeField(geometry, Group::named("sp4"))), "is for SU(N)");
  EXPECT_EQ(plaquette(gauge), 1);
}

}  // namespace
}  // namespace latko::test
