#include <latko/operators/wilson.hpp>
#include <latko/perf/detail/plain_wilson.hpp>

#include "support/gauge_transform.hpp"

namespace latko::test {
namespace {

using detail::relative_error;

LATKO_TEST_ON_LATTICES(WilsonOperator);

Field<double> applied(LinearOperator<double>& op, const Field<double>& in,
                      Dagger dagger = Dagger::no) {
  Field<double> out(in.geometry(), in.shape());
  op.apply(out, in, dagger);
  return out;
}

Field<double> gamma5(const Field<double>& psi) {
  const Formula value = as_formula(psi);
  const int upper = psi.shape().reals / 4;
  return make_field(psi.geometry(), psi.shape(), [&](const Coordinate& x, int member, int i) {
    return i < upper ? value(x, member, i) : -value(x, member, i);
  });
}

TEST_P(WilsonOperator, IsGaugeCovariant) {
  for (const int colors : {2, 3}) {
    const GaugeTransform g(geometry, colors);
    Wilson original(g.original(), {0.1});
    Wilson transformed(g.transformed(), {0.1});
    const auto psi = random_field(geometry, original.shape(1), 1);
    EXPECT_LT(relative_error(applied(transformed, g(psi)), g(applied(original, psi))), 3e-15);
  }
}

TEST_P(WilsonOperator, IsGamma5Hermitian) {
  Wilson dirac(random_gauge(geometry, 3, {1}),
               {-0.3, {Number(0, 1), 1.0, Number(0.8, -0.6), -1.0}});
  const auto psi = random_field(geometry, dirac.shape(1), 2);
  const auto chi = random_field(geometry, dirac.shape(1), 3);
  const auto adjoint_psi = applied(dirac, psi, Dagger::yes);
  EXPECT_LT(relative_error(gamma5(applied(dirac, gamma5(psi))), adjoint_psi), 1e-15);
  const Number difference =
      inner_product(psi, applied(dirac, chi)) - inner_product(adjoint_psi, chi);
  EXPECT_LT(std::abs(difference), 1e-14 * norm2(psi)[0]);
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
  Wilson dirac(GaugeField(geometry, 3), {kMass, phases});
  EXPECT_LT(relative_error(applied(dirac, make_field(geometry, spinor_shape(3), wave)), expected),
            1e-14);
}

TEST_P(WilsonOperator, SchurFormEliminatesTheEvenSites) {
  const GaugeField gauge = random_gauge(geometry, 3, {1});
  Wilson dirac(gauge, {0.1});
  const auto x = random_field(geometry, dirac.shape(2), 2);
  const auto b = applied(dirac, x);

  const auto rebuilt = random_field(geometry, x.shape(), 3);
  copy(rebuilt.odd(), x.odd());
  dirac.reconstruct(rebuilt, b);
  EXPECT_LT(relative_error(rebuilt, x), 1e-15);
  dirac.reduce_source(b);
  EXPECT_LT(relative_error(applied(dirac.schur(), x.odd()), b.odd()), 1e-15);

  WilsonSchur<float> single(gauge, {0.1});
  const Field<float> out(geometry, x.odd().shape());
  single.apply(out, random_field<float>(geometry, out.shape(), 2), Dagger::yes);
  EXPECT_LT(relative_error(out, applied(dirac.schur(), x.odd(), Dagger::yes)), 3e-7);
}

TEST(WilsonParameters, AreChecked) {
  const GaugeField gauge(Geometry(alone(), {2, 2, 2, 2}), 3);
  EXPECT_DOUBLE_EQ(mass_from_kappa(0.1), 1);
  EXPECT_REFUSED(mass_from_kappa(0), "kappa");
  EXPECT_REFUSED(Wilson(gauge, {-4}), "even-odd");
  EXPECT_REFUSED(Wilson(gauge, {NAN}), "finite");
  EXPECT_REFUSED(Wilson(gauge, {0, {1, 1, 1, INFINITY}}), "boundary");
  Wilson dirac(gauge, {0});
  const Field<double> psi(gauge.geometry(), dirac.shape(1));
  EXPECT_REFUSED(dirac.apply(psi, psi, Dagger::no), "in place");
}

}  // namespace
}  // namespace latko::test
