#include <latko/operators/slice_matrix.hpp>
#include <latko/operators/wilson/wilson_hop.hpp>
#include <latko/solvers/solve.hpp>

#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(MobiusOperator);

TEST_P(MobiusOperator, MatchesItsFormulaInEveryForm) {
  expect_consistent<Mobius>(random_gauge(geometry, 3, {1}),
                            MobiusParameters{0.05, 5, 1.8, 1.5, 0.5, {kTwisted}}, 2);
}

template <class T>
void expect_one_kernel_as_two(WilsonHop<double>& exact, int ls, Dagger dagger) {
  const Geometry& geometry = exact.geometry();
  SliceCoefficients coefficients{ls, ls, {}, {}};
  for (int i = 0; i < ls * ls; ++i) {
    coefficients.plus.push_back(std::sin(i + 1));
    coefficients.minus.push_back(std::cos(3 * i));
  }
  const auto psi = random_field(geometry, {24, 2, Parity::all, ls}, 1);
  const Field<double> addend = psi.odd();
  const Field<double> work(geometry, {24, 2, Parity::all, ls});
  const Field<double> expected = work.even().reused_as(Parity::odd);
  exact.apply(work.odd(), psi.even(), dagger);
  SliceMatrix<double>(world(), coefficients).apply(expected, work.odd(), dagger, {0.5, &addend, 2});

  WilsonHop<T> hop(exact, nullptr);
  const SliceMatrix<T> k(world(), coefficients);
  const Field<T> out = copy_of<T>(addend);
  Scalars norms;
  const auto apply = [&] {
    hop.apply_then(k, out, copy_of<T>(psi.even()), dagger, {0.5, &out, 2, &norms});
  };
  if (std::is_same_v<T, double> || ls > 12 || !detail::kHasMuchSharedMemory) {
    EXPECT_REFUSED(apply(), "cannot join");
    return;
  }
  apply();
  const double epsilon = detail::epsilon_of(kPrecisionOf<T>);
  EXPECT_LT(relative_error(out, expected), 3 * epsilon);
  for (int v = 0; v < 2; ++v) EXPECT_NEAR(norms[v] / norm2(expected)[v], 1, 3 * epsilon);
}

TEST_P(MobiusOperator, HopsAndMixesSlicesInOneKernel) {
  const GaugeField gauge = random_gauge(geometry, 3, {1});
  WilsonHop<double> exact(gauge, {kTwisted, Recon::two_rows});
  expect_one_kernel_as_two<float>(exact, 7, Dagger::no);
  expect_one_kernel_as_two<Half>(exact, 3, Dagger::yes);
  if (geometry.local_volume() > 400) return;
  expect_one_kernel_as_two<float>(exact, 12, Dagger::yes);
  expect_one_kernel_as_two<Half>(exact, 12, Dagger::no);
  expect_one_kernel_as_two<float>(exact, 13, Dagger::no);
  expect_one_kernel_as_two<double>(exact, 2, Dagger::no);
  expect_consistent<Mobius>(
      gauge, MobiusParameters{0.05, 4, 1.8, 1.5, 0.5, {kTwisted, Recon::two_rows}}, 2);
}

TEST_P(MobiusOperator, IsGaugeCovariant) {
  expect_gauge_covariant<Mobius>(geometry, 2, MobiusParameters{0.1, 2});
}

TEST(MobiusSlices, MayBeFromTwoTo48InAnyRepresentation) {
  const Geometry geometry(world(), {4, 2, 2, 24});
  for (const int ls : {2, 3, 48}) {
    expect_consistent<Mobius>(random_gauge(geometry, 3, {1}), MobiusParameters{0.3, ls, 1.4, 1, 0},
                              1);
  }
  const HopOptions adjoint{kTwisted, Recon::automatic, Representation::adjoint};
  for (const int colors : {2, 3}) {
    expect_consistent<Mobius>(random_gauge(geometry, colors, {1}),
                              MobiusParameters{1, 4, 1, 2, 1, adjoint}, 1);
  }
}

// With R reversing the slices, Shamir's operator obeys D† = γ5 R D R γ5.
TEST(Shamir, IsGamma5ReflectionHermitian) {
  constexpr int kLs = 6;
  const Geometry geometry(world(), {4, 2, 2, 24});
  Mobius dirac(random_gauge(geometry, 3, {1}), {0.1, kLs, 1.8, 1, 0});
  const auto reflected = [&](const Field<double>& psi) {
    const Formula value = as_formula(gamma5(psi));
    return make_field(geometry, psi.shape(),
                      [&](const Coordinate& x, int s, int i) { return value(x, kLs - 1 - s, i); });
  };
  const auto psi = random_field(geometry, dirac.shape(1), 2);
  EXPECT_LT(relative_error(reflected(applied<double>(dirac, reflected(psi))),
                           applied<double>(dirac, psi, Dagger::yes)),
            1e-15);
}

TEST(MobiusArguments, AreChecked) {
  const GaugeField gauge(Geometry(alone(), {2, 2, 2, 2}), 3);
  EXPECT_REFUSED(Mobius(gauge, {0.1, 1}), "Ls must be from 2 to 48");
  EXPECT_REFUSED(Mobius(gauge, {0.1, 49}), "Ls must be from 2 to 48");
  EXPECT_REFUSED(Mobius(gauge, {NAN}), "finite");
  EXPECT_REFUSED(Mobius(gauge, {-1, 4, 4, 1, 0}), "no even-odd form");
  Mobius dirac(gauge, {0.1, 4});
  const Field<double> flat(gauge.geometry(), dirac.physical_shape(1));
  EXPECT_REFUSED(applied<double>(dirac, flat), "4 slice(s)");
  EXPECT_REFUSED(SliceMatrix<float>(alone(), {2, 2, {1}, {1}}), "entries");
}

}  // namespace
}  // namespace latko::test
