#include <cstdlib>

#include <latko/operators/staggered.hpp>
#include <latko/solvers/solve.hpp>

#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

constexpr Precision kAllPrecisions[] = {Precision::float64, Precision::float32, Precision::fixed16};
constexpr Krylov kMethods[] = {Krylov::cg, Krylov::bicgstab, Krylov::gcr};

SolveOptions options_for(Krylov method, Precision sloppy, double tolerance = 1e-12) {
  return {tolerance, 10000, method, sloppy};
}

/// Sets a variable for as long as it lives.
class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) {
    setenv(name, value.c_str(), 1);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { unsetenv(name_); }

 private:
  const char* name_;
};

LATKO_TEST_ON_LATTICES(Solving);

TEST_P(Solving, RecoversAKnownSolution) {
  Wilson dirac(random_gauge(geometry, 3, {1}), {0.5, 0.5});
  const auto x = random_field(geometry, dirac.shape(2), 2);
  const auto b = applied<double>(dirac, x);
  for (const SolveOptions& options : {options_for(Krylov::cg, Precision::fixed16),
                                      options_for(Krylov::gcr, Precision::float32)}) {
    const Solution solution = solve(dirac, b, options);
    EXPECT_TRUE(solution.converged);
    EXPECT_LT(relative_error(solution.x, x), 1e-11);

    const auto product = applied<double>(dirac, solution.x);
    for (int v = 0; v < 2; ++v) {
      EXPECT_LE(solution.true_residuals[v], 1e-12);
      EXPECT_NEAR(solution.true_residuals[v] / relative_error(product.vector(v), b.vector(v)), 1,
                  1e-6);
    }
  }
}

class SmallSolve : public testing::Test {
 protected:
  Geometry geometry{world(), {4, 4, 2, 24}};
  Wilson dirac{random_gauge(geometry, 3, {1}), {-1}};
  Field<double> b = random_field(geometry, dirac.shape(4), 2);
};

TEST_F(SmallSolve, EveryMethodAndPrecisionTakesSourcesOfAnySize) {
  const Solution reference =
      solve(dirac, b.vector(0), options_for(Krylov::cg, Precision::float64, 1e-14));
  const Scalars factors{1, 0, 1e-30, 1e30};
  for (int v = 1; v < 4; ++v) axpby(b.vector(v), factors[v], b.vector(0), 0);
  for (const Krylov method : kMethods) {
    int exact_iterations = 0;
    for (const Precision sloppy : kAllPrecisions) {
      SCOPED_TRACE(detail::formatted("method {} in {}", static_cast<int>(method), name_of(sloppy)));
      Solver solver(dirac, 4, options_for(method, sloppy));
      const Solution solution = solver.solve(b);
      EXPECT_TRUE(solution.converged);
      EXPECT_EQ(solver.report().sloppy, sloppy);
      EXPECT_EQ(solver.report().reliable_updates > 0,
                sloppy != Precision::float64 && method != Krylov::gcr);
      EXPECT_EQ(solution.iterations[1], 0);
      EXPECT_EQ(norm2(solution.x)[1], 0);
      if (sloppy == Precision::float64) exact_iterations = solution.iterations[0];
      for (const int v : {0, 2, 3}) {
        axpby(solution.x.vector(v), 0, reference.x, 1 / factors[v]);
        EXPECT_LT(relative_error(solution.x.vector(v), reference.x), 1e-11);
        EXPECT_LE(solution.iterations[v], 1.25 * exact_iterations);
      }
    }
  }
}

TEST_F(SmallSolve, InDoublePrecisionASourceIsSolvedAsIfAlone) {
  set_zero(b.vector(1));
  SolveOptions options = options_for(Krylov::cg, Precision::float64);
  const Solution together = solve(dirac, b, options);
  options.batch = 1;
  const Solution apart = solve(dirac, b, options);
  EXPECT_EQ(together.iterations, apart.iterations);
  EXPECT_TRUE(copy_to_host(together.x) == copy_to_host(apart.x));
}

TEST_F(SmallSolve, AConvergedSourceCostsNoMore) {
  const auto flops_of = [&](const Field<double>& sources) {
    const double before = profile().all_kernels.flops;
    // Every source has its defect measured, so the solve must be long beside that.
    solve(dirac, sources, options_for(Krylov::cg, Precision::float32));
    return profile().all_kernels.flops - before;
  };
  const double all = flops_of(b);
  set_zero(b.subset(0, 3));
  EXPECT_LT(flops_of(b), 0.3 * all);
}

TEST_F(SmallSolve, TheBatchFitsTheMemory) {
  const auto sources = random_field(geometry, dirac.shape(24), 1);
  EXPECT_EQ(Solver(dirac, 24).batch(), 24);
  const std::int64_t limit = profile().device_bytes / 1000000 + 5;
  const Variable variable("LATKO_MEMORY_LIMIT_MB", std::to_string(limit));
  Solver solver(dirac, 24);
  EXPECT_GT(solver.batch(), 1);
  EXPECT_LT(solver.batch(), 24);
  const Solution solution = solver.solve(sources.subset(0, solver.batch()));
  EXPECT_TRUE(solution.converged);
  EXPECT_LT(profile().device_bytes, limit * 1000000);
}

TEST_F(SmallSolve, AnIterationAllocatesNothingAndCopiesNoField) {
  for (const Krylov method : kMethods) {
    Profile first;
    Profile last;
    SolveOptions options{1e-14, 10, method, Precision::fixed16};
    options.on_progress = [&](const SolveProgress& progress) {
      (progress.iteration == 1 ? first : last) = profile();
    };
    Solver solver(dirac, 4, options);
    solver.solve(b);
    EXPECT_EQ(solver.report().reliable_updates > 0, method != Krylov::gcr);
    EXPECT_GT(last.all_kernels.flops, first.all_kernels.flops);
    EXPECT_EQ(last.allocations, first.allocations);
    if (world().size() > 1 && geometry.halo_path() == HaloPath::staged) continue;
    EXPECT_EQ(last.host_to_device.count, first.host_to_device.count);
    // Only sums come back: for each of four sources three, or two for each vector of GCR's basis.
    const int sums = method == Krylov::gcr ? 2 * options.restart : 3;
    EXPECT_LE(last.device_to_host.bytes - first.device_to_host.bytes,
              (last.device_to_host.count - first.device_to_host.count) * sums * 4 * 8);
  }
}

TEST_F(SmallSolve, SubGridsGiveTheSameSolutionAndAreKept) {
  const auto sources = random_field(geometry, dirac.shape(5), 3);
  for (const Krylov method : {Krylov::cg, Krylov::gcr}) {
    SolveOptions options = options_for(method, Precision::float32);
    const Solution whole = solve(dirac, sources, options);
    for (const Coordinate& split : possible_splits(geometry, 5)) {
      options.split = {split};
      Solver solver(dirac, 5, options);
      const Solution solution = solver.solve(sources);
      EXPECT_LT(relative_error(solution.x, whole.x), 1e-11);
      for (int v = 0; v < 5; ++v) EXPECT_NEAR(solution.iterations[v], whole.iterations[v], 1);
      // A single source leaves the other sub-grids idle.
      EXPECT_LT(relative_error(solver.solve(sources.vector(3)).x, whole.x.vector(3)), 1e-11);
      EXPECT_EQ(solver.report().join.calls, 2);
      EXPECT_EQ(solver.report().split.calls, 3) << "the links move once";
    }
  }
}

TEST_F(SmallSolve, TheEnvironmentOverridesTheSplitAndAutoTriesEach) {
  SolveOptions options;
  options.split = {{7, 7, 7, 7}};
  EXPECT_REFUSED(solve(dirac, b, options), "the split 7,7,7,7");
  {
    const Variable variable("LATKO_SPLIT_GRID", detail::formatted("1 1 1 {}", world().size()));
    EXPECT_EQ(Solver(dirac, 4, options).report().split_grid, (Coordinate{1, 1, 1, world().size()}));
  }
  {
    const Variable variable("LATKO_SPLIT_GRID", "two");
    EXPECT_REFUSED(solve(dirac, b), "LATKO_SPLIT_GRID takes");
  }
  const Variable variable("LATKO_SPLIT_GRID", "auto");
  Solver solver(dirac, 4, options);
  const std::size_t layouts = 1 + possible_splits(geometry, 4).size();
  EXPECT_EQ(solver.report().notes.size(), layouts > 1 ? layouts : 0);
  EXPECT_TRUE(solver.solve(b).converged);
}

TEST_F(SmallSolve, AMissedToleranceIsReported) {
  for (const Precision sloppy : kAllPrecisions) {
    const Solution cut_short = solve(dirac, b, {1e-10, 3, Krylov::cg, sloppy});
    EXPECT_FALSE(cut_short.converged);
    EXPECT_EQ(cut_short.iterations[0], 3);
    EXPECT_GT(cut_short.true_residuals[0], 1e-4);
    EXPECT_LT(cut_short.true_residuals[0], 0.5);

    const Solution impossible = solve(dirac, b.vector(0), options_for(Krylov::cg, sloppy, 1e-300));
    EXPECT_FALSE(impossible.converged);
    EXPECT_LT(impossible.true_residuals[0], 1e-15);
    EXPECT_LT(impossible.iterations[0], 1000);
  }
}

TEST_F(SmallSolve, GcrReportsAMissedTolerance) {
  const Solution cut_short = solve(dirac, b, {1e-10, 1, Krylov::gcr});
  EXPECT_FALSE(cut_short.converged);
  EXPECT_EQ(cut_short.iterations[0], 1);
  EXPECT_LT(cut_short.true_residuals[0], 1e-2);

  const Solution impossible =
      solve(dirac, b.vector(0), options_for(Krylov::gcr, Precision::float32, 1e-300));
  EXPECT_FALSE(impossible.converged);
  EXPECT_LT(impossible.true_residuals[0], 1e-15);
  EXPECT_LT(impossible.iterations[0], 100);
}

TEST_F(SmallSolve, GcrTakesAnApplicationsPreconditioner) {
  SolveOptions options = options_for(Krylov::gcr, Precision::fixed16);
  options.split = {{1, 1, 1, world().size()}};
  options.preconditioner = [](MixedOperator& /*schur*/, Precision /*sloppy*/) { return nullptr; };
  Solver plain(dirac, 4, options);
  const Solution slow = plain.solve(b);
  EXPECT_TRUE(slow.converged);
  EXPECT_EQ(plain.report().sloppy, Precision::float64);

  options.preconditioner = [](MixedOperator& schur, Precision /*sloppy*/) {
    return in_precision<double>(as_operator(make_bicgstab(*schur.in_single()), 0, 3));
  };
  const Solution fast = solve(dirac, b, options);
  EXPECT_TRUE(fast.converged);
  EXPECT_LT(3 * fast.iterations[0], slow.iterations[0]);
  EXPECT_LT(relative_error(fast.x, slow.x), 1e-11);

  options.restart = 0;
  EXPECT_REFUSED(solve(dirac, b, options), "restart after 1 to 64");
  options.method = Krylov::cg;
  EXPECT_REFUSED(solve(dirac, b, options), "only GCR");
}

TEST_F(SmallSolve, AGuessSavesIterationsAndABadOneCostsNone) {
  for (const Krylov method : kMethods) {
    SolveOptions options = options_for(method, Precision::float32);
    options.batch = 3;
    Solver solver(dirac, 4, options);
    const Solution cold = solver.solve(b);
    // The guesses are right, close, useless and too large to square.
    const auto guess = copy_of<double>(cold.x);
    const Scalars errors{0, 1e-8, 1e3, 1e200};
    for (int v = 0; v < 4; ++v) axpby(guess.vector(v), errors[v], b.vector(v), 1);
    const auto before = copy_to_host(guess);
    const Solution warm = solver.solve(b, guess);
    EXPECT_TRUE(warm.converged);
    EXPECT_LT(relative_error(applied<double>(dirac, warm.x), b), 1e-12);
    EXPECT_EQ(warm.iterations[0], 0);
    EXPECT_GT(warm.iterations[1], 0);
    EXPECT_LE(2 * warm.iterations[1], cold.iterations[1]);
    for (const int v : {2, 3}) EXPECT_NEAR(warm.iterations[v], cold.iterations[v], 2);
    EXPECT_TRUE(copy_to_host(guess) == before);
  }
}

TEST_F(SmallSolve, AZeroSourceGivesZeroWhateverTheGuess) {
  const Solution solution = Solver(dirac, 4).solve(Field<double>(geometry, b.shape()), b);
  EXPECT_TRUE(solution.converged);
  EXPECT_EQ(norm2(solution.x), Scalars(4, 0.0));
}

TEST_F(SmallSolve, AnExactGuessTakesNoIterationsForAnyAction) {
  Staggered staggered(random_gauge(geometry, 3, {1}), {0.1});
  const auto x = random_field(geometry, staggered.shape(2), 2);
  const Solution same = Solver(staggered, 2).solve(applied<double>(staggered, x), x);
  EXPECT_EQ(same.iterations, std::vector<int>(2, 0));
  EXPECT_LT(relative_error(same.x, x), 1e-14);

  Mobius mobius(random_gauge(geometry, 2, {1}), {0.5, 2});
  Solver solver(mobius, 1);
  const auto physical = random_field(geometry, mobius.physical_shape(1), 2);
  const Field<double> whole(geometry, mobius.shape(1));
  mobius.import_source(whole, physical);
  const Solution cold = solver.solve(physical);
  const Solution warm = solver.solve(physical, solver.solve(whole).x);
  EXPECT_TRUE(warm.converged);
  EXPECT_EQ(warm.iterations[0], 0);
  EXPECT_LT(relative_error(warm.x, cold.x), 1e-14);
  EXPECT_REFUSED(solver.solve(physical, cold.x), "every slice of the fifth dimension");
}

TEST_F(SmallSolve, ABadGuessIsRefused) {
  Solver solver(dirac, 4);
  const auto guess = copy_of<double>(b);
  EXPECT_REFUSED(solver.solve(b, guess.vector(0)), "a guess needs 4 vector(s)");
  axpby(guess.vector(2).even(), NAN, b.vector(0).even(), 1);
  EXPECT_REFUSED(solver.solve(b, guess), "guess 2 holds a number that is not finite");
}

TEST_F(SmallSolve, BadInputIsRefused) {
  EXPECT_REFUSED(solve(dirac, b, {0}), "tolerance");
  EXPECT_REFUSED(solve(dirac, b, {1e-9, 10, Krylov::cg, std::nullopt, 1.0}), "reliable delta");
  EXPECT_REFUSED(solve(dirac, b.odd()), "on all sites");
  axpby(b.vector(2), NAN, b.vector(0), 1);
  EXPECT_REFUSED(solve(dirac, b), "source 2");
}

TEST_F(SmallSolve, AMissingPrecisionIsReplacedByTheNext) {
  Wilson su2(random_gauge(geometry, 2, {1}), {0});
  Solver solver(su2, 1, options_for(Krylov::cg, Precision::fixed16));
  EXPECT_TRUE(solver.solve(random_field(geometry, su2.shape(1), 1)).converged);
  EXPECT_EQ(solver.report().sloppy, Precision::float32);
  EXPECT_EQ(solver.report().notes.size(), 1);
}

// On the periodic unit field, the lowest singular value of M is about 2 m, far below what 16 bits
// can resolve.
TEST(Stalling, MovesThePrecisionUp) {
  const Geometry geometry(world(), {2, 2, 2, 24});
  Wilson dirac(GaugeField(geometry, 3), {1e-6, 0, {{1, 1, 1, 1}}});
  for (const Krylov method : {Krylov::cg, Krylov::gcr}) {
    Solver solver(dirac, 1, options_for(method, Precision::fixed16, 1e-8));
    EXPECT_TRUE(solver.solve(random_field(geometry, dirac.shape(1), 1)).converged);
    EXPECT_NE(solver.report().sloppy, Precision::fixed16);
    ASSERT_FALSE(solver.report().notes.empty());
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "half precision stalled", solver.report().notes[0]);
  }
}

/// An application's operator, which implements nothing but `apply`.
class Shifted : public MixedOperator {
 public:
  Shifted(LinearOperator<double>& m, double shift) : normal_(m), shift_(shift) {}
  void apply(const Field<double>& out, const Field<double>& in, Dagger dagger) override {
    normal_.apply(out, in, dagger);
    axpby(out, shift_, in, 1);
  }

 private:
  NormalOperator<double> normal_;
  double shift_;
};

TEST_F(SmallSolve, KrylovSolversTakeAnApplicationsOperator) {
  Shifted positive(dirac.schur(), 1);
  EXPECT_EQ(make_krylov_solver(Krylov::cg, positive, Precision::float32), nullptr);
  const auto expected = b.odd().subset(0, 3);
  const Field<double> x(geometry, expected.shape());
  for (const Krylov method : {Krylov::cg_positive, Krylov::cg, Krylov::bicgstab}) {
    // The first vector leaves the set first, so the others change places.
    const auto iterations = make_krylov_solver(method, positive, Precision::float64)
                                ->solve(x, applied<double>(positive, expected), {{1, 1e-16, 1e-6}})
                                .iterations;
    EXPECT_LT(iterations[0], iterations[2]);
    EXPECT_LT(iterations[2], iterations[1]);
    EXPECT_LT(relative_error(x, expected), 1e-2);
    EXPECT_LT(relative_error(x.vector(1), expected.vector(1)), 1e-10);
  }
}

TEST_F(SmallSolve, ABreakdownIsAnError) {
  const Field<double> x(geometry, b.odd().shape());
  for (const auto& [method, shift] :
       {std::pair(Krylov::cg_positive, -1000.0), std::pair(Krylov::bicgstab, double{NAN})}) {
    Shifted unfit(dirac.schur(), shift);
    const auto solver = make_krylov_solver(method, unfit, Precision::float64);
    const auto run = [&] { solver->solve(x, b.odd(), {{1, 1, 1, 1}}); };
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "broke down at iteration 1", error_of<Error>(run));
  }
}

}  // namespace
}  // namespace latko::test
