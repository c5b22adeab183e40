#include <latko/operators/slice_matrix.hpp>
#include <latko/solvers/solve.hpp>

#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(Stencil);

/// A = a + i μ γ5, as an application would add it. It is not Hermitian, so no hop can apply it.
template <class T>
struct TwistedMass : SiteDiagonalOf<TwistedMass, T> {
  Communicator ranks;
  double a;
  double mu;
  SliceMatrix<T> gamma5{ranks, {1, 1, {1}, {-1}}};
  detail::Scratch<T> work;

  TwistedMass(Communicator communicator, double diagonal, double twist)
      : ranks(std::move(communicator)), a(diagonal), mu(twist) {}
  TwistedMass(const TwistedMass<double>& exact, const SplitGrid* /*grid*/)
      : TwistedMass(exact.ranks, exact.a, exact.mu) {}

  void apply(const Field<T>& out, const Field<T>& in, Inverse inverse, Dagger dagger) override {
    Number z(a, dagger == Dagger::yes ? -mu : mu);
    if (inverse == Inverse::yes) z = 1.0 / z;
    gamma5.apply(work.like(in), in);
    if (!out.overlaps(in)) copy(out, in);
    axpby(out, 0, out, z.real());
    axpy(out, ComplexScalars(in.vectors(), {0, z.imag()}), work.like(in));
  }
};

TEST_P(Stencil, TakesATwistedMassAsItsDiagonal) {
  const GaugeField gauge = random_gauge(geometry, 3, {1});
  Wilson twisted(gauge, std::make_unique<TwistedMass<double>>(world(), 4.1, 0.3), {});
  Wilson wilson(gauge, {0.1});
  const auto psi = random_field(geometry, twisted.shape(2), 2);
  const auto expected = applied<double>(wilson, psi);
  axpy(expected, ComplexScalars(2, {0, 0.3}), gamma5(psi));
  EXPECT_LT(relative_error(applied<double>(twisted, psi), expected), 1e-15);
  expect_adjoint(twisted, psi);
  expect_adjoint(twisted.schur(), psi.odd());
  expect_schur_form(twisted, psi.odd());

  const Solution solution = solve(twisted, expected, {1e-12});
  EXPECT_TRUE(solution.converged);
  EXPECT_LT(relative_error(solution.x, psi), 1e-10);
}

template <class T>
void expect_sum_of_parts(StencilOperator<T>& d, const Field<double>& psi,
                         const Field<double>& expected) {
  const double epsilon = 4 * detail::epsilon_of(kPrecisionOf<T>);
  const auto in = copy_of<T>(psi);
  EXPECT_LT(relative_error(applied<T>(d, in), expected), epsilon);
  const Field<T> sum(psi.geometry(), psi.shape());
  const Field<T> part(psi.geometry(), psi.shape());
  d.apply_diagonal(sum, in, Inverse::no);
  for (int direction = 0; direction < 8; ++direction) {
    d.apply_direction(part, in, direction);
    axpby(sum, 1, part, 1);
  }
  EXPECT_LT(relative_error(sum, expected), epsilon);
}

TEST_P(Stencil, IsTheSumOfItsPartsInBothPrecisionsAfterAnUpdate) {
  for (const auto& [colors, rep, csw] : {std::tuple(3, Representation::fundamental, 1.5),
                                         {2, Representation::fundamental, 0},
                                         {3, Representation::adjoint, 1.5}}) {
    const WilsonParameters parameters{0.1, csw, {kTwisted, Recon::automatic, rep}};
    const GaugeField gauge = random_gauge(geometry, colors, {1});
    Wilson dirac(GaugeField(geometry, colors), parameters);
    ASSERT_NE(dirac.schur().stencil_in_single(), nullptr);
    dirac.update(gauge);
    const auto psi = random_field(geometry, dirac.shape(1), 2);
    const auto expected = applied<double>(dirac, psi);
    expect_sum_of_parts(dirac.schur().stencil(), psi, expected);
    expect_sum_of_parts(*dirac.schur().stencil_in_single(), psi, expected);
  }
}

TEST_P(Stencil, GivesTheSchurFormAsJacobiStepsAndInItsSymmetricForm) {
  const GaugeField gauge = random_gauge(geometry, 3, {1});
  Wilson clover(gauge, {0.1, 1.5, {kTwisted}});
  Wilson twisted(gauge, std::make_unique<TwistedMass<double>>(world(), 4.1, 0.3), {});
  for (Wilson* dirac : {&clover, &twisted}) {
    StencilSchur& m = dirac->schur();
    const auto psi = random_field(geometry, dirac->schur_shape(2), 2);
    const auto expected = applied<double>(m, psi);
    const auto work = copy_of<double>(psi);
    m.stencil().relax(work, work, times(-1).plus(1, psi));
    m.stencil().apply_diagonal(work, work, Inverse::no);
    EXPECT_LT(relative_error(work, expected), 1e-14);

    m.stencil().apply_diagonal(work, psi, Inverse::no);
    MixedOperator& symmetric = *m.symmetric_form();
    EXPECT_LT(relative_error(applied<double>(symmetric, work), expected), 1e-14);
    EXPECT_LT(
        relative_error(applied<float>(*symmetric.in_single(), copy_of<float>(work)), expected),
        1e-6);
    expect_adjoint(symmetric, psi);
  }
  EXPECT_EQ(Wilson(gauge, {0.1}).schur().symmetric_form(), nullptr);
}

TEST_P(Stencil, ReadsOneNeighbourInEachDirection) {
  Wilson dirac(GaugeField(geometry, 3), {0.1, 0, {{1, 1, 1, 1}}});
  const auto wave = [&](const Coordinate& x, int /*member*/, int i) {
    return Number(static_cast<double>(index_of(x, geometry.size())), i * i);
  };
  const auto psi = make_field(geometry, dirac.shape(1), wave);
  const Field<double> out(geometry, psi.shape());
  for (const int steps : {1, -1}) {
    dirac.schur().stencil().apply_direction(out, psi, steps == 1 ? 6 : 7);
    // γt exchanges the upper and the lower spins.
    const auto expected = make_field(geometry, psi.shape(), [&](const Coordinate& x, int v, int i) {
      const Coordinate y = shifted(x, kTime, steps, geometry.size());
      return -0.5 * (wave(y, v, i) - 1.0 * steps * wave(y, v, (i + 6) % 12));
    });
    EXPECT_LT(relative_error(out, expected), 1e-15);
  }
  EXPECT_REFUSED(dirac.schur().stencil().apply_direction(out, psi, 8), "0 to 7");
}

}  // namespace
}  // namespace latko::test
