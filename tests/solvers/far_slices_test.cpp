// Heavy quarks on long lattices, whose solutions fall by many orders of magnitude.

#include <latko/core/lattice/time_slices.hpp>
#include <latko/operators/mobius.hpp>
#include <latko/operators/propagator.hpp>
#include <latko/operators/staggered.hpp>
#include <latko/solvers/multi_mass.hpp>
#include <latko/solvers/multi_shift.hpp>

#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

constexpr int kTimes = 96;

class FarSlices : public testing::Test {
 protected:
  Geometry geometry{world(), {2, 2, 2, kTimes}};
  GaugeField gauge = random_gauge(geometry, 3, {1});

  /// A solution that falls by `rate` from slice to slice, on either side of t = 5.
  Field<double> falling(const FieldShape& shape, double rate) const {
    const Formula noise = as_formula(random_field(geometry, shape, 2));
    return make_field(geometry, shape, [&](const Coordinate& x, int member, int component) {
      const int distance = std::min(std::abs(x[kTime] - 5), kTimes + 5 - x[kTime]);
      return std::pow(rate, distance) * noise(x, member, component);
    });
  }

  /// The largest relative error of a time slice.
  static double slice_error(const Field<double>& x, const Field<double>& expected) {
    const auto error = copy_of<double>(x);
    axpby(error, -1, expected, 1);
    const std::vector<Scalars> errors = time_slice_norms(error);
    const std::vector<Scalars> sizes = time_slice_norms(expected);
    double worst = 0;
    for (int v = 0; v < x.vectors(); ++v) {
      for (int t = 0; t < kTimes; ++t) worst = worse_of(worst, errors[v][t] / sizes[v][t]);
    }
    return worst;
  }

  static std::vector<SolveOptions> layouts() {
    std::vector<SolveOptions> all(3);
    all[0].sloppy = Precision::float64;
    all[1].batch = 2;
    all[2].sloppy = Precision::fixed16;
    all[2].split = {{1, 1, 1, world().size()}};
    return all;
  }

  /// The solution must fall more slowly than the propagator, or rounding in b would change it.
  void expect_recovered(EvenOddOperator& dirac, double rate, Krylov method = Krylov::cg) const {
    const Field<double> x = falling(dirac.shape(3), rate);
    const auto b = applied<double>(dirac, x);
    SolveOptions global{1e-10, 10000, method};
    global.global_residual = true;
    EXPECT_GT(slice_error(solve(dirac, b, global).x, x), 1e-4) << "the case is too easy";
    for (SolveOptions options : layouts()) {
      options.method = method;
      const Solution solution = solve(dirac, b, options);
      EXPECT_TRUE(solution.converged);
      EXPECT_LT(slice_error(solution.x, x), 5e-7);
    }
  }
};

TEST_F(FarSlices, AreRightForWilsonAndCloverWithEitherMethod) {
  Wilson wilson(gauge, {1});
  expect_recovered(wilson, 0.27);
  Wilson clover(gauge, {1, 1});
  expect_recovered(clover, 0.27, Krylov::bicgstab);
}

TEST_F(FarSlices, AreRightWithGcr) {
  Wilson clover(gauge, {1, 1});
  expect_recovered(clover, 0.27, Krylov::gcr);
  Mobius mobius(gauge, {0.8, 2, 1.0});
  expect_recovered(mobius, 0.38, Krylov::gcr);
  Staggered staggered(gauge, {1.5});
  expect_recovered(staggered, 0.34, Krylov::gcr);
}

TEST_F(FarSlices, AreMendedInAGuessThatMeetsOnlyTheGlobalResidual) {
  Wilson dirac(gauge, {1});
  const Field<double> x = falling(dirac.shape(1), 0.27);
  const auto b = applied<double>(dirac, x);
  SolveOptions global;
  global.global_residual = true;
  const Solution solution = Solver(dirac, 1).solve(b, solve(dirac, b, global).x);
  EXPECT_TRUE(solution.converged);
  EXPECT_LT(slice_error(solution.x, x), 5e-7);
}

TEST_F(FarSlices, AreRightForMobius) {
  Mobius dirac(gauge, {0.8, 2, 1.0});
  expect_recovered(dirac, 0.38);
}

TEST_F(FarSlices, AreRightForHisqAloneAndAmongOtherMasses) {
  Hisq dirac(gauge, {1.5});
  expect_recovered(dirac, 0.36);
  const Field<double> x = falling(dirac.shape(3), 0.36);
  const auto b = applied<double>(dirac, x);
  for (const SolveOptions& options : layouts()) {
    const std::vector<Solution> solutions = MultiMassSolver(dirac, {0.7, 1.5}, 3, options).solve(b);
    EXPECT_TRUE(solutions[0].converged && solutions[1].converged);
    EXPECT_LT(slice_error(solutions[1].x, x), 5e-7);
  }
}

// At zero momentum, S(t) = P a^−(t+1) / (1 + a^−T) forward and the mirror image backward, a = 1 +
// m.
TEST_F(FarSlices, AreRightWhereTheirSquaresUnderflow) {
  constexpr double kA = 1e4;
  Wilson dirac(GaugeField(geometry, 3), {kA - 1});
  const Field<double> wall(geometry, dirac.shape(1));
  set_wall_sources(wall, 0);
  const Solution solution = solve(dirac, wall);
  EXPECT_TRUE(solution.converged);
  const Scalars norms = time_slice_norms(solution.x)[0];
  for (int t = 0; t < kTimes; ++t) {
    const double expected =
        2 * std::hypot(std::pow(kA, -t - 1), std::pow(kA, -((kTimes - t) % kTimes) - 1));
    EXPECT_NEAR(norms[t] / expected, 1, 5e-7) << t;
  }
}

// A free staggered quark's solution is zero half-way round, by symmetry.
TEST_F(FarSlices, MayVanish) {
  Staggered dirac(GaugeField(geometry, 3), {0.5});
  const Field<double> point(geometry, dirac.shape(1));
  set_point_sources(point, {});
  const Solution solution = solve(dirac, point);
  EXPECT_TRUE(solution.converged);
  const Scalars norms = time_slice_norms(solution.x)[0];
  EXPECT_LT(norms[kTimes / 2], 1e-7 * norms[kTimes / 2 - 1]);
}

TEST_F(FarSlices, CostNothingWhereTheyAreRightAndAreReportedWhereNot) {
  Wilson dirac(gauge, {1});
  SolveOptions global;
  global.global_residual = true;
  const auto noise = random_field(geometry, dirac.shape(1), 1);
  EXPECT_EQ(solve(dirac, noise).iterations, solve(dirac, noise, global).iterations);

  const auto b = applied<double>(dirac, falling(dirac.shape(1), 0.27));
  const Solution rough = solve(dirac, b, global);
  EXPECT_TRUE(rough.converged);
  EXPECT_GT(rough.slice_residuals[0], 1e-3);
  const Solution cut_short = solve(dirac, b, {1e-10, rough.iterations[0] + 1});
  EXPECT_LE(cut_short.true_residuals[0], 1e-10);
  EXPECT_FALSE(cut_short.converged);
}

TEST_F(FarSlices, SourcesOfExtremeSizeGiveTheScaledSolution) {
  Staggered dirac(gauge, {0.5});
  const auto x = random_field(geometry, dirac.shape(1), 1);
  for (const double size : {1e-170, 1e170}) {
    const auto expect_scaled = [&](const Field<double>& found, const Field<double>& expected) {
      axpby(found, 0, found, 1 / size);
      EXPECT_LT(relative_error(found, expected), 1e-9) << size;
    };
    const auto b = applied<double>(dirac, x);
    axpby(b, 0, b, size);
    const Solution solution = solve(dirac, b);
    EXPECT_GT(solution.true_residuals[0], 0);
    expect_scaled(solution.x, x);
    expect_scaled(MultiMassSolver(dirac, {0.5, 1}, 1).solve(b)[0].x, x);

    const auto product = applied<double>(dirac.schur(), x.odd());
    axpby(product, 0, product, size);
    MultiShiftSolver(dirac.schur()).solve({b.odd()}, product, {0});
    expect_scaled(b.odd(), x.odd());
  }
}

}  // namespace
}  // namespace latko::test
