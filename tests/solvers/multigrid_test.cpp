#include <latko/core/detail/runtime/broadcast_text.hpp>
#include <latko/io/read_gauge.hpp>
#include <latko/operators/action.hpp>
#include <latko/solvers/eigenvector_file.hpp>

#include "support/files.hpp"
#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

SolveOptions by_multigrid(std::shared_ptr<Multigrid> multigrid = nullptr) {
  SolveOptions options{1e-12, 200, Krylov::multigrid};
  options.multigrid = std::move(multigrid);
  options.multigrid_options.setup_rounds = 1;
  return options;
}

int most_iterations(const Solution& solution) {
  EXPECT_TRUE(solution.converged);
  return *std::max_element(solution.iterations.begin(), solution.iterations.end());
}

LATKO_TEST_ON_LATTICES(MultigridSolve);

TEST_P(MultigridSolve, RecoversAKnownSolution) {
  Wilson dirac(weak_random_gauge(geometry, 3, 0.3, {1}), {-0.2, 1.0, {kTwisted}});
  const auto x = random_field(geometry, dirac.shape(2), 2);
  const Solution solution = solve(dirac, applied<double>(dirac, x), by_multigrid());
  EXPECT_LT(most_iterations(solution), 20);
  EXPECT_LT(relative_error(solution.x, x), 1e-10);
}

TEST(MultigridPlan, FitsTheExtentsAndSaysWhatCannotBe) {
  const auto aggregates = [](const Coordinate& size, const MultigridOptions& options = {}) {
    std::string text;
    for (const MultigridLevel& level : plan_multigrid({alone(), size}, 3, options))
      text += detail::formatted("{}/{} ", level.aggregate, level.null_vectors);
    return text;
  };
  EXPECT_EQ(aggregates({32, 32, 32, 64}), "4,4,4,4/24 2,2,2,2/24 ");
  EXPECT_EQ(aggregates({16, 16, 16, 16}), "4,4,4,4/24 ");
  EXPECT_EQ(aggregates({6, 10, 12, 14}), "3,5,3,7/24 ");
  EXPECT_EQ(aggregates({2, 4, 22, 8}), "2,2,2,4/24 ");
  EXPECT_EQ(aggregates({8, 8, 8, 16}, {3, {{2, 2, 4, 4}}, {16, 32}}), "2,2,4,4/16 2,2,2,2/32 ");
  EXPECT_REFUSED(aggregates({2, 2, 2, 2}, {3}), "cannot be coarsened");
  EXPECT_REFUSED(aggregates({8, 8, 8, 8}, {0, {{4, 4, 3, 4}}}), "8 sites along z");
  EXPECT_REFUSED(aggregates({8, 8, 8, 8}, {0, {{4, 0, 4, 4}}}), "must be positive");
  EXPECT_REFUSED(aggregates({8, 8, 8, 8}, {0, {{1, 1, 1, 2}}, {24}}), "room for 12");
  EXPECT_REFUSED(aggregates({8, 8, 8, 8}, {0, {}, {20}}), "multiple of 8");
  EXPECT_REFUSED(aggregates({8, 8, 8, 8}, {2, {}, {24, 24}}), "the last is not coarsened");
  EXPECT_REFUSED(aggregates({8, 8, 8, 8}, {1}), "2 to 6 levels");
}

TEST(MultigridLimits, TakesEachRepresentationAndTheFreeFieldButNoOtherAction) {
  const Geometry geometry(world(), {4, 4, 2, 24});
  for (const auto& [colors, rep, spread] : {std::tuple(2, "fundamental", 0.3),
                                            {2, "adjoint", 0.2},
                                            {3, "adjoint", 0.2},
                                            {3, "fundamental", 1e-12}}) {
    const auto dirac = make_dirac(weak_random_gauge(geometry, colors, spread, {1}),
                                  Action({{"mass", 0.01}, {"rep", rep}, {"theta", {0, 0, 0, 0}}}));
    SolveOptions options = by_multigrid();
    options.sloppy = colors == 2 ? Precision::float64 : Precision::fixed16;
    Solver solver(*dirac, 1, options);
    EXPECT_LT(most_iterations(solver.solve(random_field(geometry, dirac->shape(1), 2))), 30);
    EXPECT_EQ(solver.report().sloppy, colors == 2 ? Precision::float64 : Precision::float32);
  }
  for (const char* action : {"mobius", "hisq"}) {
    const auto dirac =
        make_dirac(GaugeField(geometry, 3), Action({{"action", action}, {"mass", 1}}));
    EXPECT_REFUSED(Solver(*dirac, 1, by_multigrid()), "for Wilson and clover");
  }
}

/// The shipped field, at a mass where BiCGStab takes about 200 iterations.
class LightQuark : public testing::Test {
 protected:
  static Wilson clover(const GaugeField& links, double kappa) {
    return {links, {mass_from_kappa(kappa), 1.769}};
  }

  GaugeField transformed() const {
    GaugeField links(geometry, 3);
    copy(links.links(), GaugeTransform(geometry, 3).links(gauge.links(), 1));
    return links;
  }

  GaugeField gauge = read_gauge(source_path("data/su3_a.nersc"), world());
  Geometry geometry = gauge.geometry();
  Wilson dirac = clover(gauge, 0.135);
  Field<double> b = random_field(geometry, dirac.shape(2), 1);
};

TEST_F(LightQuark, OneSetUpServesOtherMassesAndNewLinks) {
  std::vector<int> steps;
  MultigridOptions options{3};
  options.setup_rounds = 2;
  options.on_progress = [&](int done, int all) { steps.push_back(all - done); };
  const auto multigrid = std::make_shared<Multigrid>(dirac, options);
  EXPECT_EQ(steps, (std::vector{4, 3, 2, 1, 0}));
  const auto first_vectors = copy_of<double>(multigrid->null_vectors());
  Solver solver(dirac, 2, by_multigrid(multigrid));
  const int usual = most_iterations(solver.solve(b));
  EXPECT_LT(usual, 25);
  EXPECT_EQ(solver.report().levels.size(), 2);

  Wilson heavier = clover(gauge, 0.134);
  EXPECT_LE(most_iterations(solve(heavier, b, by_multigrid(multigrid))), usual);
  EXPECT_EQ(most_iterations(solver.solve(b)), usual);
  EXPECT_EQ(relative_error(multigrid->null_vectors(), first_vectors), 0);

  // A gauge transformation leaves the spectrum, but nothing of the null vectors.
  dirac.update(transformed());
  EXPECT_LE(most_iterations(solver.solve(b)), usual + 2);
  Wilson other(GaugeField(geometry, 2), {0.1});
  EXPECT_REFUSED(multigrid->update(other), "another representation");
}

TEST_F(LightQuark, AStoredSetUpIsTheSameAndKnowsItsField) {
  const TemporaryFolder own;
  const std::string path = detail::broadcast_text(world(), own / "setup.h5", 0);
  const auto made = std::make_shared<Multigrid>(dirac, by_multigrid().multigrid_options);
  write_multigrid(path, *made, dirac);
  const Solution expected = solve(dirac, b, by_multigrid(made));
  const Solution loaded = solve(dirac, b, by_multigrid(read_multigrid(path, dirac)));
  EXPECT_EQ(relative_error(loaded.x, expected.x), 0);

  Wilson heavier(gauge, {0.1});
  EXPECT_EQ(read_multigrid(path, heavier)->null_vectors().vectors(), 24);
  Wilson periodic(gauge, {0.1, 0, {{1, 1, 1, 1}}});
  Wilson other_gauge = clover(transformed(), 0.135);
  for (Wilson* other : {&periodic, &other_gauge})
    EXPECT_REFUSED(read_multigrid(path, *other), "another gauge field");
  EXPECT_REFUSED(read_multigrid(path, dirac, {0, {}, {16}}), "the set-up has 24");
  EXPECT_REFUSED(write_low_modes(path, {{1, 1}, b.odd()}), "null vectors");
  world().barrier();
}

TEST_F(LightQuark, SubGridsShareTheSetUp) {
  SolveOptions options = by_multigrid();
  Solver whole(dirac, 2, options);
  const Solution expected = whole.solve(b);
  for (const Coordinate& split : possible_splits(geometry, 2)) {
    options.split = {split};
    for (const auto& given : {std::shared_ptr<Multigrid>(), whole.multigrid()}) {
      options.multigrid = given;
      const Solution solution = solve(dirac, b, options);
      EXPECT_LE(most_iterations(solution), most_iterations(expected) + 4);
      EXPECT_LT(relative_error(solution.x, expected.x), 1e-9);
    }
  }
  EXPECT_LT(most_iterations(expected), 30);
}

TEST_F(LightQuark, ACycleAllocatesNothingAndSendsTheDeviceNothing) {
  SolveOptions options = by_multigrid();
  options.multigrid_options.levels = 3;
  std::vector<Profile> profiles;
  options.on_progress = [&](const SolveProgress& /*progress*/) { profiles.push_back(profile()); };
  EXPECT_GT(most_iterations(solve(dirac, b, options)), 8);
  EXPECT_EQ(profiles.back().allocations, profiles.front().allocations);
  if (world().size() > 1 && geometry.halo_path() == HaloPath::staged) return;
  EXPECT_EQ(profiles.back().host_to_device.count, profiles.front().host_to_device.count);
}

TEST_F(LightQuark, TheSymmetricFormSavesAFifthOfCg) {
  const Field<double> x(geometry, b.odd().shape());
  KrylovControl control;
  control.tolerance = 1e-10;
  const auto iterations_on = [&](MixedOperator& m) {
    return make_cg<double>(m)->solve(x, copy_of<double>(b.odd()), control).iterations[0];
  };
  const int symmetric = iterations_on(*dirac.schur().symmetric_form());
  EXPECT_LT(symmetric, 0.8 * iterations_on(dirac.schur()));
  EXPECT_LT(solve(dirac, b, {1e-10, 10000, Krylov::cg, Precision::float64}).iterations[0],
            1.05 * symmetric);
}

TEST_F(LightQuark, LowerPrecisionsTakeTheIterationsOfDouble) {
  const auto hisq = make_dirac(gauge, Action({{"action", "hisq"}, {"mass", 0.001}}));
  for (EvenOddOperator* light : {static_cast<EvenOddOperator*>(&dirac), hisq.get()}) {
    const auto sources = random_field(geometry, light->shape(2), 1);
    const auto iterations_in = [&](Precision sloppy) {
      return most_iterations(solve(*light, sources, {1e-12, 10000, Krylov::cg, sloppy}));
    };
    const int in_double = iterations_in(Precision::float64);
    EXPECT_LT(iterations_in(Precision::float32), 1.05 * in_double);
    EXPECT_LT(iterations_in(Precision::fixed16), 1.1 * in_double);
  }
}

TEST_F(LightQuark, TheAutomaticChoiceCountsTheSetUpAgainstTheSources) {
  const auto method_for = [&](EvenOddOperator& op, int sources) {
    SolveOptions options;
    options.batch = 2;
    Solver solver(op, sources, options);
    EXPECT_TRUE(solver.solve(random_field(geometry, op.shape(2), 1)).converged);
    EXPECT_EQ(solver.multigrid() != nullptr, solver.report().method == Krylov::multigrid);
    return solver.report().method;
  };
  Wilson heavy = clover(gauge, 0.12);
  EXPECT_EQ(method_for(heavy, 1000), Krylov::bicgstab);
  EXPECT_EQ(method_for(dirac, 2), Krylov::bicgstab);
  Wilson critical(gauge, {-0.81});
  EXPECT_EQ(method_for(critical, 1000), Krylov::multigrid);
  EXPECT_EQ(method_for(*make_dirac(gauge, Action({{"action", "hisq"}, {"mass", 0.1}})), 2),
            Krylov::cg);
}

// Far beyond the critical mass the spectrum surrounds zero, and only CG converges.
TEST_F(LightQuark, TheAutomaticChoiceMovesOnWhereOthersFail) {
  Wilson beyond(gauge, {-1.6});
  const int by_cg = most_iterations(solve(beyond, b, {1e-10, 10000, Krylov::cg}));
  for (const int sources : {2, 1000}) {
    SolveOptions options;
    options.batch = 2;
    options.multigrid_options.setup_rounds = 1;
    Solver solver(beyond, sources, options);
    EXPECT_LT(most_iterations(solver.solve(b)), 1.1 * by_cg + 100);
    EXPECT_EQ(solver.report().method, Krylov::cg);
    EXPECT_EQ(solver.report().notes.size(), sources == 2 ? 1 : 2);
  }
  for (const Precision sloppy : {Precision::float64, Precision::float32}) {
    const Solution failed = solve(beyond, b, {1e-10, 150, Krylov::bicgstab, sloppy});
    EXPECT_FALSE(failed.converged);
    // The residual that the even sites alone leave.
    const Solution start = solve(beyond, b, {1e-10, 0, Krylov::bicgstab, sloppy});
    for (int v = 0; v < 2; ++v) EXPECT_LE(failed.true_residuals[v], start.true_residuals[v]);
  }
}

}  // namespace
}  // namespace latko::test
