// The Krylov methods by themselves: their steps, precisions, guesses and nesting.

#include <latko/solvers/krylov.hpp>

#include <latko/core/profile.hpp>

#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

KrylovControl to_tolerance(double tolerance, int max_iterations = 1000) {
  KrylovControl control{{}, max_iterations};
  control.tolerance = tolerance;
  return control;
}

template <class X, class T = X>
std::vector<UniqueSolver<X>> every_method(LinearOperator<X>& m,
                                          LinearOperator<T>* sloppy = nullptr) {
  std::vector<UniqueSolver<X>> solvers;
  solvers.push_back(make_cg(m, false, sloppy));
  solvers.push_back(make_bicgstab(m, sloppy));
  solvers.push_back(make_gcr(m, {}, sloppy));
  return solvers;
}

/// Multiplies by a number.
class Multiple : public LinearOperator<double> {
 public:
  explicit Multiple(double factor) : factor_(factor) {}
  void apply(const Field<double>& out, const Field<double>& in, Dagger /*dagger*/) override {
    copy(out, in);
    axpby(out, 0, in, factor_);
  }

 private:
  double factor_;
};

class KrylovMethods : public testing::Test {
 protected:
  Geometry geometry{world(), {4, 2, 2, 24}};
  Wilson dirac{random_gauge(geometry, 3, {1}), {-1}};
  MixedOperator& m = dirac.schur();
  Field<double> b = random_field(geometry, dirac.schur_shape(3), 2);
  Field<double> x{geometry, b.shape()};

  double residual(int v) { return relative_error(applied<double>(m, x).vector(v), b.vector(v)); }

  template <class X>
  KrylovResult run(KrylovSolver<X>& solver, const KrylovControl& control) {
    const Field<X> solution = copy_of<X>(x);
    KrylovResult result = solver.solve(solution, copy_of<X>(b), control);
    copy(x, solution);
    return result;
  }

  /// Each method reaches the tolerance from zero, and sooner from a rough solution.
  template <class X, class T = X>
  void expect_solved(double tolerance, LinearOperator<X>& op, LinearOperator<T>* sloppy = nullptr) {
    SCOPED_TRACE(
        detail::formatted("{} with {}", name_of(kPrecisionOf<X>), name_of(kPrecisionOf<T>)));
    for (const auto& solver : every_method(op, sloppy)) {
      KrylovControl control = to_tolerance(tolerance);
      const KrylovResult cold = run(*solver, control);
      EXPECT_FALSE(cold.stalled);
      EXPECT_EQ(cold.reliable_updates > 0, sloppy != nullptr);
      for (int v = 0; v < 3; ++v) EXPECT_LT(residual(v), 1.1 * tolerance);

      run(*solver, to_tolerance(std::sqrt(tolerance)));
      control.has_guess = true;
      EXPECT_LT(run(*solver, control).iterations[0], cold.iterations[0]);
      for (int v = 0; v < 3; ++v) EXPECT_LT(residual(v), 1.1 * tolerance);

      control.tolerance = 1.1 * tolerance;
      EXPECT_EQ(run(*solver, control).iterations, std::vector<int>(3, 0));
      EXPECT_LT(residual(2), 1.1 * tolerance);
    }
  }
};

TEST_F(KrylovMethods, SolveInEveryPrecisionFromZeroOrAGuess) {
  expect_solved<double>(1e-12, m);
  expect_solved(1e-12, m, m.in_single());
  expect_solved(1e-12, m, m.in_half());
  expect_solved(1e-5, *m.in_single());
  expect_solved(1e-5, *m.in_single(), m.in_half());
  expect_solved(1e-2, *m.in_half());
}

TEST_F(KrylovMethods, TwoStepsOfCgFollowTheirFormulas) {
  // More vectors than one launch takes.
  const auto sources = random_field(geometry, dirac.schur_shape(17), 3);
  const Field<double> found(geometry, sources.shape());
  NormalOperator<double> a(m);
  make_cg(a, true)->solve(found, copy_of<double>(sources), to_tolerance(0, 2));
  for (const int v : {0, 15, 16}) {
    const auto r = copy_of<double>(sources.vector(v));
    const auto p = copy_of<double>(r);
    const Field<double> expected(geometry, r.shape());
    for (int step = 0; step < 2; ++step) {
      const auto q = applied<double>(a, p);
      const double rr = norm2(r)[0];
      const double alpha = rr / inner_product(p, q).real();
      axpby(expected, alpha, p, 1);
      axpby(r, -alpha, q, 1);
      axpby(p, 1, r, norm2(r)[0] / rr);
    }
    EXPECT_LT(relative_error(found.vector(v), expected), 1e-13);
  }
}

TEST_F(KrylovMethods, GcrMinimisesTheResidualOverItsKrylovSpace) {
  // More coefficients than one launch takes.
  constexpr int kSteps = 9;
  const auto sources = random_field(geometry, dirac.schur_shape(17), 3);
  const Field<double> found(geometry, sources.shape());
  make_gcr(m, {nullptr, kSteps})->solve(found, copy_of<double>(sources), to_tolerance(0, kSteps));
  const auto r = applied<double>(m, found);
  axpby(r, 1, sources, -1);
  Field<double> power = sources;
  for (int i = 0; i < kSteps; ++i) {
    power = applied<double>(m, power);
    ComplexScalars overlaps;
    dot(overlaps, power, r);
    for (const int v : {0, 8, 16})
      EXPECT_LT(std::abs(overlaps[v]), 1e-11 * std::sqrt(norm2(power)[v] * norm2(r)[v]));
  }
}

TEST_F(KrylovMethods, InGcrAVectorLeavesTheSetAndIsSolvedAsIfAlone) {
  const Scalars targets{1, 1e-16, 1e-6};
  const auto solver = make_gcr(m, {nullptr, 5});
  const std::vector<int> iterations = run(*solver, {targets}).iterations;
  EXPECT_LT(iterations[0], iterations[2]);
  EXPECT_LT(iterations[2], iterations[1]);
  for (int v = 0; v < 3; ++v) {
    EXPECT_LE(std::pow(residual(v), 2) * norm2(b)[v], targets[v]);
    const Field<double> alone(geometry, b.vector(v).shape());
    EXPECT_EQ(solver->solve(alone, copy_of<double>(b.vector(v)), {{targets[v]}}).iterations[0],
              iterations[v]);
    EXPECT_TRUE(copy_to_host(alone) == copy_to_host(x.vector(v)));
  }
}

TEST_F(KrylovMethods, ASolverIsAnOperatorForFieldsOfAnySize) {
  const auto inverse = in_precision<double>(as_operator(make_cg(*m.in_single()), 1e-4, 1000));
  const Scalars factors{1e-100, 1, 1e100};
  for (int v = 0; v < 3; ++v) axpby(b.vector(v), 0, b.vector(v), factors[v]);
  inverse->apply(x, b, Dagger::no);
  for (int v = 0; v < 3; ++v) {
    EXPECT_LT(residual(v), 1.1e-4);
    EXPECT_GT(residual(v), 1e-5);
  }
  EXPECT_REFUSED(inverse->apply(x, b, Dagger::yes), "no dagger");

  EXPECT_EQ(run(*make_cg(m), to_tolerance(0, 4)).iterations, std::vector<int>(3, 4));
  EXPECT_TRUE(copy_to_host(applied(*as_operator(make_cg(m), 0, 4), b)) == copy_to_host(x));
}

TEST_F(KrylovMethods, EachLevelOfNestingSavesIterationsAndAllocatesOnlyAtFirst) {
  const auto iterations_with = [&](const SharedOperator<double>& preconditioner) {
    std::vector<std::int64_t> allocations;
    KrylovControl control = to_tolerance(1e-12);
    control.on_iteration = [&](int /*iteration*/, double /*excess*/) {
      allocations.push_back(profile().allocations);
    };
    const int iterations = run(*make_gcr(m, {preconditioner}), control).iterations[0];
    for (int v = 0; v < 3; ++v) EXPECT_LT(residual(v), 1.1e-12);
    EXPECT_EQ(allocations.front(), allocations.back());
    return iterations;
  };
  const auto single_gcr = [&](const SharedOperator<float>& preconditioner) {
    return in_precision<double>(as_operator(make_gcr(*m.in_single(), {preconditioner}), 0, 3));
  };
  const int plain = iterations_with(nullptr);
  const int two_levels = iterations_with(single_gcr(nullptr));
  const int three_levels =
      iterations_with(single_gcr(in_precision<float>(as_operator(make_gcr(*m.in_half()), 0, 3))));
  EXPECT_LT(2 * two_levels, plain);
  EXPECT_LT(2 * three_levels, two_levels);
  EXPECT_EQ(iterations_with(std::make_shared<Multiple>(4)), plain);
}

TEST_F(KrylovMethods, GcrSolvesTheWholeOperatorToo) {
  const auto expected = random_field(geometry, dirac.shape(2), 3);
  const Field<double> found(geometry, expected.shape());
  make_gcr(dirac, {as_operator(make_bicgstab(dirac), 0.1, 20)})
      ->solve(found, applied<double>(dirac, expected), to_tolerance(1e-12));
  EXPECT_LT(relative_error(found, expected), 1e-11);
}

TEST_F(KrylovMethods, AUselessPreconditionerStallsGcrAndABrokenOneIsAnError) {
  const KrylovResult result =
      run(*make_gcr(m, {std::make_shared<Multiple>(0)}), to_tolerance(1e-6));
  EXPECT_TRUE(result.stalled);
  EXPECT_EQ(norm2(x), Scalars(3, 0.0));
  const auto broken = make_gcr(m, {std::make_shared<Multiple>(NAN)});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "its preconditioner",
                      error_of<Error>([&] { run(*broken, to_tolerance(1e-6)); }));
}

TEST_F(KrylovMethods, RefuseBadInput) {
  const auto solver = make_gcr(m);
  EXPECT_REFUSED(run(*solver, {}), "a target for each vector, or else a tolerance");
  EXPECT_REFUSED(run(*solver, to_tolerance(1)), "tolerance from 0 to under 1");
  KrylovControl control = to_tolerance(1e-6);
  control.has_guess = true;
  axpby(x.vector(1), NAN, b.vector(1), 1);
  EXPECT_REFUSED(run(*solver, control), "guess 1");
  EXPECT_REFUSED(as_operator(make_cg(m), 0.1, 0), "at least one iteration");
  LinearOperator<Half>* missing = nullptr;
  EXPECT_REFUSED(make_cg(m, false, missing), "no half precision");
}

TEST(ContinuedSolves, KeepTheirDirections) {
  const Geometry geometry(world(), {4, 4, 2, 24});
  Wilson dirac(weak_random_gauge(geometry, 3, 0.3, {1}), {-0.3});
  MixedOperator& m = dirac.schur();
  const auto b = random_field(geometry, dirac.schur_shape(3), 2);
  const Scalars norms = norm2(b);
  // The first two vectors finish early, and so change places.
  const Scalars halfway{1e-6 * norms[0], 1e-8 * norms[1], 1e-10 * norms[2]};
  const Scalars targets{1e-16 * norms[0], 1e-16 * norms[1], 1e-16 * norms[2]};
  const Field<double> x(geometry, b.shape());
  for (const Precision sloppy : {Precision::float64, Precision::float32}) {
    for (const Krylov method : {Krylov::cg, Krylov::bicgstab}) {
      const auto solver = make_krylov_solver(method, m, sloppy);
      const KrylovResult whole = solver->solve(x, copy_of<double>(b), {targets});
      const KrylovResult first = solver->solve(x, copy_of<double>(b), {halfway});
      const auto defect = applied<double>(m, x);
      axpby(defect, 1, b, -1);
      KrylovControl control{targets};
      control.continues = true;
      const KrylovResult second = solver->solve(x, copy_of<double>(defect), control);
      EXPECT_LT(relative_error(applied<double>(m, x), defect), 2e-3);
      for (int v = 0; v < 3; ++v)
        EXPECT_NEAR(first.iterations[v] + second.iterations[v], whole.iterations[v],
                    method == Krylov::cg ? 1 : 4);
    }
  }
}

}  // namespace
}  // namespace latko::test
