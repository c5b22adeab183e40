#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(WilsonOperator);

TEST_P(WilsonOperator, MatchesItsFormulaInEveryFormAndRepresentation) {
  for (const int colors : {2, 3}) {
    const GaugeField gauge = random_gauge(geometry, colors, {1});
    for (const Representation rep : {Representation::fundamental, Representation::adjoint}) {
      for (const double csw : {0.0, 1.5}) {
        SCOPED_TRACE(detail::formatted("{} colours of SU({}), csw {}", dimension_of(rep, colors),
                                       colors, csw));
        expect_consistent<Wilson>(gauge,
                                  WilsonParameters{0.1, csw, {kTwisted, Recon::automatic, rep}},
                                  dimension_of(rep, colors) == 8 ? 1 : 2);
      }
    }
  }
}

TEST_P(WilsonOperator, TakesATwistedMassAndOpenBoundaries) {
  const bool can_be_open = geometry.size()[kTime] >= 4;
  const GaugeField gauge =
      random_gauge(geometry, {3, can_be_open ? TimeBoundary::open : TimeBoundary::periodic}, {1});
  expect_consistent<Wilson>(gauge, WilsonParameters{0.1, 0, {kTwisted}, 0.4}, 2);
  expect_consistent<Wilson>(gauge,
                            WilsonParameters{0.1, 1.5, {kTwisted}, -0.4, can_be_open ? 1.3 : 1}, 1);
}

TEST_P(WilsonOperator, IsGaugeCovariant) {
  expect_gauge_covariant<Wilson>(geometry, 2, WilsonParameters{0.1});
  expect_gauge_covariant<Wilson>(geometry, 3, WilsonParameters{0.1, 1.5});
}

TEST_P(WilsonOperator, IsGamma5Hermitian) {
  for (const double csw : {0.0, 1.5}) {
    Wilson dirac(random_gauge(geometry, 3, {1}), {-0.3, csw, {kTwisted}});
    const auto psi = random_field(geometry, dirac.shape(1), 2);
    EXPECT_LT(relative_error(gamma5(applied<double>(dirac, gamma5(psi))),
                             applied<double>(dirac, psi, Dagger::yes)),
              1e-15);
  }
}

// On the unit field, D e^{ipx} u = (m + Σ (1 − cos p_μ) + i Σ γ_μ sin p_μ) e^{ipx} u.
TEST_P(WilsonOperator, ActsOnPlaneWavesByItsDispersion) {
  constexpr double kMass = 0.25;
  constexpr Number kI(0, 1);
  const double twist[] = {0, 0.7, -0.4, M_PI};
  const int gamma_column[kDimensions][kSpins] = {
      {3, 2, 1, 0}, {3, 2, 1, 0}, {2, 3, 0, 1}, {2, 3, 0, 1}};
  const Number gamma_entry[kDimensions][kSpins] = {
      {kI, kI, -kI, -kI}, {-1, 1, 1, -1}, {kI, -kI, -kI, kI}, {1, 1, 1, 1}};
  double p[kDimensions];
  BoundaryPhases phases;
  for (int mu = 0; mu < kDimensions; ++mu) {
    p[mu] = (2 * M_PI + twist[mu]) / geometry.size()[mu];
    phases[mu] = std::polar(1.0, twist[mu]);
  }
  const Formula wave = [&](const Coordinate& x, int /*member*/, int i) {
    return Number(i + 1, i * i % 5) *
           std::polar(1.0, p[0] * x[0] + p[1] * x[1] + p[2] * x[2] + p[3] * x[3]);
  };
  const auto expected =
      make_field(geometry, spinor_shape(3), [&](const Coordinate& x, int v, int i) {
        Number sum = kMass * wave(x, v, i);
        for (int mu = 0; mu < kDimensions; ++mu) {
          sum += (1 - std::cos(p[mu])) * wave(x, v, i) +
                 kI * std::sin(p[mu]) * gamma_entry[mu][i / 3] *
                     wave(x, v, 3 * gamma_column[mu][i / 3] + i % 3);
        }
        return sum;
      });
  Wilson dirac(GaugeField(geometry, 3), {kMass, 0, {phases}});
  EXPECT_LT(
      relative_error(applied<double>(dirac, make_field(geometry, spinor_shape(3), wave)), expected),
      1e-14);
}

TEST(WilsonParameters, AreChecked) {
  const GaugeField gauge(Geometry(alone(), {2, 2, 2, 2}), 3);
  EXPECT_DOUBLE_EQ(mass_from_kappa(0.1), 1);
  EXPECT_REFUSED(mass_from_kappa(0), "kappa");
  EXPECT_REFUSED(Wilson(gauge, {-4}), "even-odd");
  EXPECT_REFUSED(Wilson(gauge, {NAN}), "finite");
  EXPECT_REFUSED(Wilson(gauge, {0, 0, {{1, 1, 1, INFINITY}}}), "boundary");
  Wilson dirac(gauge, {0});
  const Field<double> psi(gauge.geometry(), dirac.shape(1));
  EXPECT_REFUSED(dirac.apply(psi, psi, Dagger::no), "in place");
  EXPECT_REFUSED(applied<double>(dirac.schur(), psi.even()), "odd sites");
  EXPECT_REFUSED(Wilson(gauge, {0, 0, {{1, 1, 1, 2}}}), "modulus 2");

  // Half precision holds no element above 1.
  copy_from_host(gauge.links(), std::vector<double>(std::size_t{16} * 4 * 18, 2));
  EXPECT_EQ(Wilson(gauge, {0}).schur().in_half(), nullptr);

  copy_from_host(gauge.links(), std::vector<double>(std::size_t{16} * 4 * 18, NAN));
  EXPECT_REFUSED(Wilson(gauge, {0}), "not finite");
}

}  // namespace
}  // namespace latko::test
