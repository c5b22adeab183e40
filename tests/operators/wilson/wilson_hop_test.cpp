#include <latko/core/device/kernel_info.hpp>
#include <latko/operators/wilson/wilson_hop.hpp>

#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(Hop);

// A twist, an open boundary and a phase that is not of unit length among them.
constexpr BoundaryPhases kPhases{Number(0.6, 0.8), 0.0, Number(0, 0.5), -1.0};

template <class T>
void compare_with_plain(const Geometry& geometry, int colors, Recon recon) {
  const GaugeField gauge = random_gauge(geometry, colors, {1});
  const FieldShape shape{spinor_shape(colors).reals, 2, Parity::all, 2};
  const auto exact_in = random_field(geometry, shape, 2);
  const auto in = copy_of<T>(exact_in);
  const Field<double> expected(geometry, shape);
  for (const auto& [phases, dagger] :
       {std::pair(kAntiperiodicTime, Dagger::no), std::pair(kPhases, Dagger::yes)}) {
    detail::plain_wilson_hop(expected, exact_in, gauge, {phases}, dagger);
    WilsonHop<T> hop(gauge, {phases, recon});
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
       {std::pair(3, Recon::whole), std::pair(3, Recon::two_rows), std::pair(2, Recon::whole)}) {
    compare_with_plain<double>(geometry, colors, recon);
    compare_with_plain<float>(geometry, colors, recon);
    if (colors == 3) compare_with_plain<Half>(geometry, colors, recon);
  }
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
  EXPECT_EQ(WilsonHop<double>(gauge).reals_per_link(), detail::kTiled ? 12 : 18);

  auto links = copy_to_host(gauge.links());
  for (double& value : links) value = static_cast<float>(value);
  copy_from_host(gauge.links(), links);
  EXPECT_EQ(WilsonHop<double>(gauge).reals_per_link(), 18);
  EXPECT_EQ(WilsonHop<float>(gauge).reals_per_link(), detail::kTiled ? 12 : 18);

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
