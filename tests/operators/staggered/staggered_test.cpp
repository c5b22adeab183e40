#include <latko/operators/hisq_links.hpp>
#include <latko/operators/staggered.hpp>
#include <latko/perf/detail/plain_staggered.hpp>

#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(StaggeredOperator);

/// Links of U(3) times a factor.
Field<double> unitary_links(const Geometry& geometry, double factor, std::uint64_t seed) {
  Field<double> links = random_field(geometry, link_shape(3), seed);
  Unitarizer(geometry).apply(links, links);
  axpby(links, 0, links, factor);
  return links;
}

template <class T>
void compare_with_plain(const StaggeredLinks& links, const HopOptions& options,
                        const Field<double>& psi, const Field<double>& expected) {
  StaggeredHop<T> hop(links, options);
  const auto in = copy_of<T>(psi);
  const auto out = copy_of<T>(random_field(psi.geometry(), psi.shape(), 3));
  hop.apply(out.even().vector(1), in.odd().vector(1));
  hop.apply(out.even().vector(0), in.odd().vector(0));
  hop.apply(out.odd(), in.even());
  EXPECT_LT(relative_error(out, expected), 4 * detail::epsilon_of(kPrecisionOf<T>))
      << "reach " << hop.reach() << ", " << hop.reals_per_link() << " reals in "
      << name_of(kPrecisionOf<T>);
}

TEST_P(StaggeredOperator, EveryTunedKernelMatchesThePlainOne) {
  constexpr BoundaryPhases kOpen{Number(0.6, 0.8), 0.0, Number(0, 1.2), -1.0};
  const auto psi = random_field(geometry, staggered_shape(2), 2);
  const Field<double> expected(geometry, psi.shape());
  const StaggeredLinks naive{unitary_links(geometry, 1, 4)};
  const StaggeredLinks improved{random_field(geometry, link_shape(3), 5),
                                unitary_links(geometry, -3, 6)};
  for (const StaggeredLinks& links : {naive, improved}) {
    for (const HopOptions& options :
         {HopOptions{kOpen, Recon::whole}, HopOptions{kTwisted, Recon::two_rows_and_phase},
          HopOptions{kTwisted, Recon::eight_and_phase}}) {
      detail::plain_staggered_hop(expected, psi, links, options.boundary);
      compare_with_plain<double>(links, options, psi, expected);
      compare_with_plain<float>(links, options, psi, expected);
      compare_with_plain<Half>(links, options, psi, expected);
    }
  }
}

TEST_P(StaggeredOperator, IsConsistentInEveryForm) {
  Hisq dirac(random_gauge(geometry, 3, {1}), {0.4, -0.1, {kTwisted}});
  const auto psi = random_field(geometry, dirac.shape(2), 2);
  expect_adjoint(dirac, psi);
  expect_schur_form(dirac, psi.odd());
  ASSERT_TRUE(dirac.schur().in_single() != nullptr && dirac.schur().in_half() != nullptr);
  expect_same_in(dirac.schur().in_single(), dirac.schur(), psi.odd());
  expect_same_in(dirac.schur().in_half(), dirac.schur(), psi.odd());

  // On either checkerboard, D(m) D(m)† is the Schur form plus a shift.
  const Field<double> middle(geometry, psi.shape());
  const Field<double> normal(geometry, psi.shape());
  dirac.apply_at(-0.7, middle, psi, Dagger::yes);
  dirac.apply_at(-0.7, normal, middle, Dagger::no);
  axpby(normal, -dirac.shift_for(-0.7), psi, 1);
  for (const Parity parity : {Parity::even, Parity::odd}) {
    const Field<double> out = middle.checkerboard(parity);
    Scalars dots;
    dirac.schur().apply_with_dot(dots, out, psi.checkerboard(parity));
    EXPECT_LT(relative_error(out, normal.checkerboard(parity)), 1e-15);
    EXPECT_NEAR((dots[0] + dots[1]) / inner_product(psi.checkerboard(parity), out).real(), 1,
                1e-13);
  }
}

TEST_P(StaggeredOperator, IsGaugeCovariant) {
  expect_gauge_covariant<Staggered>(geometry, 3, StaggeredParameters{0.1});
  const GaugeTransform g(geometry, 3);
  Hisq original(g.original(), {0.1});
  Hisq transformed(g.transformed(), {0.1});
  const auto psi = random_field(geometry, original.shape(1), 1);
  EXPECT_LT(relative_error(applied<double>(transformed, g(psi)), g(applied<double>(original, psi))),
            1e-13);
}

// On the free field, a plane wave has −D² = 4 Σ (f sin p + l sin 3p)², with f and l the links.
TEST_P(StaggeredOperator, HasTheFreeDispersion) {
  constexpr double kMass = 0.2;
  constexpr double kEpsilon = -0.15;
  Array<double, kDimensions> p{};
  for (int mu = 0; mu < kDimensions; ++mu)
    p[mu] = M_PI * (mu == kTime ? 3 : 2) / geometry.size()[mu];
  const auto wave =
      make_field(geometry, staggered_shape(), [&](const Coordinate& x, int /*v*/, int color) {
        return std::polar(1.0 + color, p[0] * x[0] + p[1] * x[1] + p[2] * x[2] + p[3] * x[3]);
      });
  const auto expect_eigenvalue = [&](Staggered& dirac, double f, double l) {
    double value = 4 * kMass * kMass;
    for (const double k : p.elements)
      value += 4 * std::pow(f * std::sin(k) + l * std::sin(3 * k), 2);
    const auto image = applied<double>(dirac, applied<double>(dirac, wave), Dagger::yes);
    axpby(image, 0, wave, 1 / value);
    EXPECT_LT(relative_error(image, wave), 1e-13);
  };
  const GaugeField unit(geometry, 3);
  Staggered naive(unit, {kMass});
  expect_eigenvalue(naive, 1, 0);
  Hisq hisq(unit, {kMass, kEpsilon});
  expect_eigenvalue(hisq, (9 + kEpsilon) / 8, -(1 + kEpsilon) / 24);
}

TEST(ThreeHops, ReachPastARankOfExtentTwo) {
  for (int mu = 0; mu < kDimensions; ++mu) {
    Coordinate ranks{1, 1, 1, 1};
    Coordinate size{4, 4, 4, 4};
    ranks[mu] = world().size();
    size[mu] = 2 * ranks[mu];
    const auto image = [&](const Geometry& geometry) {
      Hisq dirac(random_gauge(geometry, 3, {1}), {0.1});
      return applied<double>(dirac, random_field(geometry, dirac.shape(1), 2));
    };
    const Geometry shared(world(), size, {ranks});
    const auto expected = make_field(shared, staggered_shape(), as_formula(image({alone(), size})));
    EXPECT_LT(relative_error(image(shared), expected), 1e-15);
  }
}

TEST(StaggeredLinks, AreCompressedOnlyIfThatKeepsThem) {
  const Geometry geometry(alone(), {4, 2, 2, 4});
  const HisqLinks hisq(random_gauge(geometry, 3, {1}));
  StaggeredLinks links{hisq.fat(), hisq.long_links()};
  EXPECT_EQ(StaggeredHop<double>(links).reals_per_link(), detail::kTiled ? 9 : 18);

  auto values = copy_to_host(links.three_hop);
  for (double& value : values) value = static_cast<float>(value);
  copy_from_host(links.three_hop, values);
  EXPECT_EQ(StaggeredHop<double>(links).reals_per_link(), 18);
  EXPECT_EQ(StaggeredHop<Half>(links).reals_per_link(), detail::kTiled ? 13 : 18);
  const auto psi = random_field(geometry, staggered_shape(2), 2);
  const Field<double> expected(geometry, psi.shape());
  detail::plain_staggered_hop(expected, psi, links, kAntiperiodicTime);
  compare_with_plain<float>(links, {}, psi, expected);

  // A Naik epsilon of −1 leaves no long links.
  set_zero(links.three_hop);
  detail::plain_staggered_hop(expected, psi, links, kAntiperiodicTime);
  compare_with_plain<Half>(links, {}, psi, expected);
  EXPECT_REFUSED(StaggeredHop<double>({hisq.fat()}, {kAntiperiodicTime, Recon::two_rows_and_phase}),
                 "use recon 18");
}

}  // namespace
}  // namespace latko::test
