#include <latko/solvers/multi_shift.hpp>

#include <latko/operators/mixed_normal_operator.hpp>
#include <latko/operators/staggered.hpp>
#include <latko/solvers/multi_mass.hpp>

#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

constexpr Precision kPrecisions[] = {Precision::float64, Precision::float32, Precision::fixed16};

std::vector<Field<double>> fields_like(const Field<double>& b, std::size_t count) {
  std::vector<Field<double>> fields;
  fields.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    fields.push_back(random_field(b.geometry(), b.shape(), 9));
  return fields;
}

/// Solves, and checks each reported residual against one computed here.
MultiShiftResult solve_and_check(MixedOperator& a, const Field<double>& b, const Scalars& shifts,
                                 const MultiShiftOptions& options) {
  const auto x = fields_like(b, shifts.size());
  MultiShiftResult result = MultiShiftSolver(a, options).solve(x, b, shifts);
  const Scalars norms = norm2(b);
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    const auto product = applied<double>(a, x[i]);
    axpby(product, shifts[i], x[i], 1);
    for (int v = 0; v < b.vectors(); ++v) {
      const double reported = result.shifts[i].true_residuals[v];
      const double residual =
          norms[v] > 0 ? relative_error(product.vector(v), b.vector(v)) : norm2(x[i])[v];
      EXPECT_NEAR(reported, residual, 1e-3 * residual + 1e-16) << "shift " << i << ", source " << v;
      EXPECT_TRUE(!result.converged || reported <= options.tolerance);
    }
  }
  return result;
}

class MultiShift : public testing::Test {
 protected:
  Geometry geometry{world(), {4, 4, 2, 24}};
  GaugeField gauge = random_gauge(geometry, 3, {1});
  Hisq dirac{gauge, {0.1}};
  Field<double> b = random_field(geometry, staggered_shape(4, Parity::even), 2);
};

TEST_F(MultiShift, TakesShiftsInAnyOrderAndSourcesOfAnySize) {
  const Scalars factors{1, 0, 1e-30, 1e30};
  for (int v = 0; v < 4; ++v) axpby(b.vector(v), 0, b.vector(v), factors[v]);
  const Scalars shifts{5, 0.01, 1e4, -0.02, 0.01, 0, 5};
  for (const Precision sloppy : kPrecisions) {
    SCOPED_TRACE(name_of(sloppy));
    const MultiShiftResult result =
        solve_and_check(dirac.schur(), b, shifts, {1e-12, 10000, sloppy});
    EXPECT_TRUE(result.converged);
    EXPECT_EQ(result.sloppy, sloppy);
    EXPECT_EQ(result.shifts[1].refinements[0] > 0, sloppy != Precision::float64);
    EXPECT_EQ(result.shifts[3].refinements[0], 0);
    EXPECT_EQ(result.shifts[3].iterations[1], 0);
    EXPECT_EQ(result.shifts[1].true_residuals, result.shifts[4].true_residuals);
  }
}

TEST_F(MultiShift, AShiftTakesTheIterationsOfItsOwnCgAndThenCostsNothing) {
  const Field<double> one = b.vector(0);
  const auto run = [&](const Scalars& shifts) {
    const auto x = fields_like(one, shifts.size());
    const double before = profile().all_kernels.bytes;
    const auto result = MultiShiftSolver(dirac.schur(), {1e-10}).solve(x, one, shifts);
    return std::pair(result.shifts.back().iterations[0], profile().all_kernels.bytes - before);
  };
  const auto [all_iterations, least_bytes] = run({0});
  const auto [iterations, bytes] = run({0, 10});
  EXPECT_NEAR(iterations, run({10}).first, 1);
  EXPECT_LT(10 * iterations, all_iterations);
  EXPECT_LT(10 * (bytes - least_bytes), 2 * (run({0, 1e-6}).second - least_bytes));
}

TEST_F(MultiShift, WorksOnAnyNormalOperator) {
  Mobius mobius(random_gauge(geometry, 2, {1}), {0.5, 2});
  MixedNormalOperator normal(mobius.schur());
  const auto source = random_field(geometry, mobius.schur_shape(2), 2);
  const MultiShiftResult result =
      solve_and_check(normal, source, {0.3, 0.1}, {1e-10, 10000, Precision::fixed16});
  EXPECT_TRUE(result.converged);
  EXPECT_EQ(result.sloppy, Precision::float32);
}

TEST_F(MultiShift, SeesTheEndsOfTheSpectrum) {
  MultiShiftSolver solver(dirac.schur(), {1e-10, 10000, Precision::float32});
  solver.solve(fields_like(b, 2), b, {0.01, 1});
  EXPECT_NEAR(solver.spectrum().low / low_modes(dirac, {1}).values[0], 1, 0.01);
  // The power method approaches the top from below.
  Field<double> x = b.vector(0);
  for (int i = 0; i < 40; ++i) x = applied<double>(dirac.schur(), x);
  EXPECT_NEAR(
      solver.spectrum().high / std::sqrt(norm2(applied<double>(dirac.schur(), x))[0] / norm2(x)[0]),
      1.02, 0.02);
}

TEST_F(MultiShift, ReportsWhatItCannotReach) {
  const MultiShiftResult limited = solve_and_check(dirac.schur(), b, {0, 1e4}, {1e-10, 12});
  EXPECT_FALSE(limited.converged);
  EXPECT_EQ(limited.shifts[0].iterations[0] + limited.shifts[0].refinements[0], 12);
  EXPECT_LT(limited.shifts[1].true_residuals[0], 1e-10);
  const MultiShiftResult too_tight =
      solve_and_check(dirac.schur(), b.vector(0), {2, 3}, {1e-20, 10000, Precision::fixed16});
  EXPECT_FALSE(too_tight.converged);
  EXPECT_LT(too_tight.shifts[1].true_residuals[0], 1e-15);
}

TEST_F(MultiShift, AllocatesNothingWhileItIterates) {
  std::vector<std::int64_t> allocations;
  MultiShiftOptions options{1e-6};
  options.on_iteration = [&](int /*iteration*/, double /*excess*/) {
    allocations.push_back(profile().allocations);
  };
  EXPECT_EQ(solve_and_check(dirac.schur(), b, {0.1, 1, 2}, options).sloppy, Precision::float32);
  ASSERT_GT(allocations.size(), 10);
  EXPECT_EQ(allocations.front(), allocations.back());
}

TEST_F(MultiShift, RefusesBadArguments) {
  MultiShiftSolver solver(dirac.schur());
  const auto x = fields_like(b, 2);
  EXPECT_REFUSED(solver.solve({}, b, {}), "at least one shift");
  EXPECT_REFUSED(solver.solve(x, b, {1, NAN}), "finite");
  EXPECT_REFUSED(solver.solve({x[0], x[0]}, b, {1, 2}), "separate");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "not positive", error_of<Error>([&] {
                        solver.solve(x, b, {1, -100});
                      }));
  KrylovControl control{{0, 0, 0, 0}, 10, 2.0};
  const auto bicgstab = make_krylov_solver(Krylov::bicgstab, dirac.schur(), Precision::float32);
  EXPECT_REFUSED(bicgstab->solve(x[0], b, control), "reliable delta");
  control = {control.targets, 10, 0.1, nullptr, {1, 1, 1, 1}};
  EXPECT_REFUSED(bicgstab->solve(x[0], b, control), "shifts are for CG");
}

TEST_F(MultiShift, GivesEachMassItsOwnSolutionOnAnySplit) {
  const Scalars masses{0.5, -0.2, 0.2};
  const auto sources = random_field(geometry, dirac.shape(3), 3);
  SolveOptions options{1e-12};
  options.batch = 2;
  options.split = {{1, 1, 1, world().size()}};
  const std::vector<Solution> solutions = MultiMassSolver(dirac, masses, 3, options).solve(sources);
  for (std::size_t i = 0; i < masses.size(); ++i) {
    Hisq single(gauge, {masses[i]});
    EXPECT_TRUE(solutions[i].converged);
    EXPECT_LT(relative_error(solutions[i].x, solve(single, sources, options).x), 1e-10);
    const double residual =
        relative_error(applied<double>(single, solutions[i].x).vector(2), sources.vector(2));
    EXPECT_NEAR(solutions[i].true_residuals[2] / residual, 1, 1e-6);
  }
}

TEST_F(MultiShift, OneSolverServesOneMassOrSeveral) {
  const auto sources = random_field(geometry, dirac.shape(1), 3);
  SolveOptions options;
  const std::vector<Solution> own = Solver(dirac, 1, options).solve_all(sources);
  options.masses = {0.5, 0.1};
  Solver solver(dirac, 1, options);
  const std::vector<Solution> both = solver.solve_all(sources);
  ASSERT_EQ(own.size(), 1);
  ASSERT_EQ(both.size(), 2);
  EXPECT_LT(relative_error(both[1].x, own[0].x), 1e-8);
  EXPECT_LT(both[0].iterations[0], both[1].iterations[0]);

  EXPECT_REFUSED(solver.solve(sources), "solve_all");
  options.masses = {0.5};
  EXPECT_REFUSED(Solver(dirac, 1, options).solve(sources, sources), "no guess");
  Wilson wilson(gauge, {0.1});
  EXPECT_REFUSED(Solver(wilson, 1, options), "staggered and HISQ");
  options.method = Krylov::gcr;
  EXPECT_REFUSED(Solver(dirac, 1, options), "multi-shift CG");
  EXPECT_REFUSED(MultiMassSolver(dirac, {}, 1), "at least one mass");
}

}  // namespace
}  // namespace latko::test
