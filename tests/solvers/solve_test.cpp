#include <latko/core/profile.hpp>
#include <latko/operators/wilson.hpp>
#include <latko/perf/detail/plain_wilson.hpp>
#include <latko/solvers/conjugate_gradient.hpp>
#include <latko/solvers/solve.hpp>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

using detail::relative_error;

LATKO_TEST_ON_LATTICES(Solver);

TEST_P(Solver, RecoversAKnownSolution) {
  Wilson dirac(random_gauge(geometry, 3, {1}), {0.5});
  const auto x = random_field(geometry, dirac.shape(2), 2);
  const Field<double> b(geometry, x.shape());
  dirac.apply(b, x, Dagger::no);
  const Solution solution = solve(dirac, b, {1e-12});
  EXPECT_TRUE(solution.converged);
  EXPECT_LT(relative_error(solution.x, x), 1e-11);

  const Field<double> product(geometry, x.shape());
  dirac.apply(product, solution.x, Dagger::no);
  for (int v = 0; v < 2; ++v) {
    EXPECT_LE(solution.true_residuals[v], 1e-12);
    EXPECT_NEAR(solution.true_residuals[v] / relative_error(product.vector(v), b.vector(v)), 1,
                1e-6);
  }
}

class SmallSolve : public testing::Test {
 protected:
  Geometry geometry{world(), {4, 4, 2, 24}};
  Wilson dirac{random_gauge(geometry, 3, {1}), {-1}};
  Field<double> b = random_field(geometry, dirac.shape(4), 2);
};

TEST_F(SmallSolve, EachSourceOfASetIsSolvedAsIfAlone) {
  set_zero(b.vector(1));
  axpby(b.vector(2), 0, b.vector(1), 1e-30);
  axpby(b.vector(3), 0, b.vector(1), 1e30);
  const Solution together = solve(dirac, b);
  EXPECT_TRUE(together.converged);
  EXPECT_EQ(together.iterations[1], 0);
  EXPECT_EQ(norm2(together.x)[1], 0);
  for (const int v : {0, 2, 3}) {
    const Solution single = solve(dirac, b.vector(v));
    EXPECT_EQ(together.iterations[v], single.iterations[0]);
    EXPECT_EQ(relative_error(together.x.vector(v), single.x), 0);
  }
}

TEST_F(SmallSolve, AnIterationAllocatesNothingAndCopiesNoField) {
  Profile second;
  Profile last;
  SolveOptions options{1e-10, 10};
  options.on_progress = [&](const SolveProgress& progress) {
    (progress.iteration == 2 ? second : last) = profile();
  };
  solve(dirac, b, options);
  EXPECT_GT(last.all_kernels.launches, second.all_kernels.launches);
  EXPECT_EQ(last.allocations, second.allocations);
  if (world().size() > 1 && geometry.halo_path() == HaloPath::staged) return;
  EXPECT_EQ(last.host_to_device.count, second.host_to_device.count);
  // Eight iterations, each with two sums for each of four sources.
  EXPECT_EQ(last.device_to_host.bytes - second.device_to_host.bytes, sizeof(double) * 8 * 2 * 4);
}

TEST_F(SmallSolve, AMissedToleranceIsReported) {
  const Solution cut_short = solve(dirac, b, {1e-10, 3});
  EXPECT_FALSE(cut_short.converged);
  EXPECT_EQ(cut_short.iterations[0], 3);
  EXPECT_GT(cut_short.true_residuals[0], 1e-4);

  const Solution impossible = solve(dirac, b.vector(0), {1e-300});
  EXPECT_FALSE(impossible.converged);
  EXPECT_LT(impossible.true_residuals[0], 1e-15);
  EXPECT_LT(impossible.iterations[0], 1000);
}

TEST_F(SmallSolve, BadInputIsRefused) {
  EXPECT_REFUSED(solve(dirac, b, {0}), "tolerance");
  EXPECT_REFUSED(solve(dirac, b.odd()), "on all sites");
  axpby(b.vector(2), NAN, b.vector(0), 1);
  EXPECT_REFUSED(solve(dirac, b), "source 2");
}

/// An application's operator, which implements nothing but `apply`.
class Shifted : public PositiveOperator<float> {
 public:
  Shifted(PositiveOperator<float>& a, double shift) : a_(a), shift_(shift) {}
  void apply(const Field<float>& out, const Field<float>& in) override {
    a_.apply(out, in);
    axpby(out, shift_, in, 1);
  }

 private:
  PositiveOperator<float>& a_;
  double shift_;
};

TEST_F(SmallSolve, CgTakesAnyPositiveOperatorAndNoOther) {
  WilsonSchur<float> schur(random_gauge(geometry, 3, {1}), {0});
  NormalOperator<float> normal(schur);
  Shifted positive(normal, 1);
  const FieldShape shape = spinor_shape(3, 3, Parity::odd);
  const Field<float> x(geometry, shape);
  const Field<float> r(geometry, shape);
  positive.apply(r, random_field<float>(geometry, shape, 2));
  // The first vector leaves the set first, so the others change places.
  const auto iterations = ConjugateGradient<float>(positive).solve(x, r, {1e2, 1e-6, 1e-2}, 100);
  EXPECT_LT(iterations[0], iterations[2]);
  EXPECT_LT(iterations[2], iterations[1]);
  const auto expected = random_field(geometry, shape, 2);
  EXPECT_LT(relative_error(x, expected), 2e-2);
  EXPECT_LT(relative_error(x.vector(1), expected.vector(1)), 2e-6);

  Shifted negative(normal, -1000);
  fill_gaussian(r, {1});
  const auto run = [&] { ConjugateGradient<float>(negative).solve(x, r, {1, 1, 1}, 100); };
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "broke down", error_of<Error>(run));
}

}  // namespace
}  // namespace latko::test
