#include <cstring>
#include <random>

#include <latko/core/device/kernel_info.hpp>
#include <latko/operators/wilson/wilson_hop.hpp>

#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(Hop);

// A twist, an open boundary and a phase that is not of unit length among them.
constexpr BoundaryPhases kPhases{Number(0.6, 0.8), 0.0, Number(0, 0.5), -1.0};

template <class T>
void compare_with_plain(const GaugeField& gauge, Recon recon) {
  const Geometry& geometry = gauge.geometry();
  const int colors = gauge.colors();
  const FieldShape shape{spinor_shape(colors).reals, 2, Parity::all, 2};
  const auto exact_in = random_field(geometry, shape, 2);
  const auto in = copy_of<T>(exact_in);
  const Field<double> expected(geometry, shape);
  for (const auto& [phases, dagger] :
       {std::pair(kAntiperiodicTime, Dagger::no),
        std::pair(recon == Recon::eight ? kTwisted : kPhases, Dagger::yes)}) {
    detail::plain_wilson_hop(expected, exact_in, gauge, {phases}, dagger);
    WilsonHop<T> hop(gauge, {phases, recon}, shape.slices);
    const auto out = copy_of<T>(random_field(geometry, shape, 3));
    hop.apply(out.even().vector(1), in.odd().vector(1), dagger);
    hop.apply(out.even().vector(0), in.odd().vector(0), dagger);
    hop.apply(out.odd(), in.even(), dagger);
    EXPECT_LT(relative_error(out, expected), 4 * detail::epsilon_of(kPrecisionOf<T>))
        << colors << " colours, " << hop.reals_per_link() << " reals in "
        << name_of(kPrecisionOf<T>);
  }
}

TEST_P(Hop, EveryTunedKernelMatchesThePlainOne) {
  for (const auto& [colors, recon] :
       {std::pair(3, Recon::automatic), std::pair(3, Recon::whole), std::pair(3, Recon::two_rows),
        std::pair(3, Recon::eight), std::pair(2, Recon::whole)}) {
    const GaugeField gauge = random_gauge(geometry, colors, {1});
    compare_with_plain<double>(gauge, recon);
    compare_with_plain<float>(gauge, recon);
    if (colors == 3) compare_with_plain<Half>(gauge, recon);
  }
}

/// Links at and near those where charts of SU(3) fail: a permutation times a diagonal of twelfth
/// roots of unity, with two of its rows turned into each other by an angle from 0.1 down to 0.
GaugeField nearly_singular_gauge(const Geometry& geometry) {
  GaugeField gauge(geometry, 3);
  std::vector<double> reals = copy_to_host(gauge.links());
  std::minstd_rand dice(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  const auto root = [&] {
    const auto k = static_cast<int>(dice() % 24);  // half are ±1
    return k < 12 ? std::polar(1.0, k * M_PI / 6) : Number(k % 2 == 0 ? 1 : -1);
  };
  for (std::size_t first = 0; first < reals.size(); first += 18) {
    std::array<std::array<Number, 3>, 3> u{};
    const std::size_t shift = std::max<std::size_t>(dice() % 6, 3) - 3;
    const Number a = root();
    const Number b = root();
    u[0][shift] = a;
    u[1][(shift + 1) % 3] = b;
    u[2][(shift + 2) % 3] = std::conj(a * b);
    const auto power = static_cast<int>(dice() % 24);
    const double angle = power < 20 ? std::pow(0.1, power + 1) : 0;
    const std::size_t row = dice() % 3;
    for (std::size_t column = 0; column < 3; ++column) {
      const Number x = u[row][column];
      Number& y = u[(row + 1) % 3][column];
      u[row][column] = std::cos(angle) * x + std::sin(angle) * y;
      y = std::cos(angle) * y - std::sin(angle) * x;
    }
    std::memcpy(&reals[first], u.data(), sizeof u);
  }
  copy_from_host(gauge.links(), reals);
  return gauge;
}

TEST(HopLinks, OfEightRealsAreExactAtTheUnitLinkAndAtThePoles) {
  const Geometry geometry(world(), {4, 4, 4, 24});
  for (const GaugeField& gauge : {GaugeField(geometry, 3), nearly_singular_gauge(geometry)}) {
    compare_with_plain<double>(gauge, Recon::eight);
    compare_with_plain<float>(gauge, Recon::eight);
    compare_with_plain<Half>(gauge, Recon::eight);
    EXPECT_EQ(WilsonHop<float>(gauge, {kAntiperiodicTime, Recon::eight}).reals_per_link(), 8);
    EXPECT_EQ(WilsonHop<Half>(gauge, {kAntiperiodicTime, Recon::eight}).reals_per_link(), 12);
  }
  EXPECT_REFUSED(WilsonHop<double>(GaugeField(geometry, 3), {kPhases, Recon::eight}),
                 "use recon 12");
}

TEST_P(Hop, TheEpilogueEqualsSeparatePasses) {
  WilsonHop<double> hop(random_gauge(geometry, 3, {1}));
  const auto in = random_field(geometry, spinor_shape(3, 3, Parity::even), 2);
  const auto fused = random_field(geometry, spinor_shape(3, 3, Parity::odd), 3);
  const Field<double> expected(geometry, fused.shape());
  hop.apply(expected, in);
  axpby(expected, 1.5, fused, -0.25);

  Scalars norms;
  hop.apply(fused, in, Dagger::no, {-0.25, &fused, 1.5, &norms});
  EXPECT_LT(relative_error(fused, expected), 1e-15);
  const Scalars expected_norms = norm2(expected);
  ASSERT_EQ(norms.size(), 3);
  for (int v = 0; v < 3; ++v) EXPECT_NEAR(norms[v] / expected_norms[v], 1, 1e-14);
}

TEST_P(Hop, DoesNotDependOnTheLaunchShape) {
  WilsonHop<float> hop(random_gauge(geometry, 3, {1}));
  const auto psi = random_field<float>(geometry, spinor_shape(3, 3), 2);
  const auto run = [&] {
    Scalars result;
    hop.apply(psi.odd(), psi.even(), Dagger::no, {1, nullptr, 0, &result});
    return std::pair(result, copy_to_host(psi.odd()));
  };
  const auto expected = run();
  for (const int group : {32, 160, 256}) {
    override_launch_shape(LaunchShape{group, 3 * group * group});
    EXPECT_TRUE(run() == expected) << "groups of " << group;
  }
  override_launch_shape(std::nullopt);
}

TEST(HopLinks, AreCompressedOnlyIfThatKeepsThem) {
  const Geometry geometry(alone(), {4, 4, 4, 4});
  const GaugeField gauge = random_gauge(geometry, 3, {1});
  EXPECT_EQ(WilsonHop<double>(gauge).reals_per_link(), detail::kTiled ? 8 : 18);
  EXPECT_EQ(WilsonHop<double>(gauge, {kPhases}).reals_per_link(), detail::kTiled ? 12 : 18);

  auto links = copy_to_host(gauge.links());
  for (double& value : links) value = static_cast<float>(value);
  copy_from_host(gauge.links(), links);
  EXPECT_EQ(WilsonHop<double>(gauge).reals_per_link(), 18);
  EXPECT_EQ(WilsonHop<float>(gauge).reals_per_link(), detail::kTiled ? 8 : 18);

  const HopOptions two_rows{kAntiperiodicTime, Recon::two_rows};
  fill_gaussian(gauge.links(), {1});
  EXPECT_REFUSED(WilsonHop<double>(gauge, two_rows), "use recon 18");
  EXPECT_REFUSED(WilsonHop<double>(GaugeField(geometry, 2), two_rows), "is for fundamental SU(3)");
}

TEST(HopArguments, OfTheWrongShapeAreRefused) {
  const Geometry geometry(alone(), {2, 2, 2, 2});
  WilsonHop<double> hop(GaugeField(geometry, 3));
  const Field<double> psi(geometry, spinor_shape(3, 2));
  const Field<double> su2(geometry, spinor_shape(2, 2));
  EXPECT_REFUSED(hop.apply(psi, psi), "checkerboards");
  EXPECT_REFUSED(hop.apply(psi.odd(), psi.odd()), "on even sites");
  EXPECT_REFUSED(hop.apply(psi.odd(), psi.even().vector(0)), "needs 2 vector(s)");
  EXPECT_REFUSED(hop.apply(su2.odd(), su2.even()), "24 reals");
}

}  // namespace
}  // namespace latko::test
