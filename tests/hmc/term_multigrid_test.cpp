// Fermion terms whose solves use multigrid.

#include <latko/io/read_gauge.hpp>
#include <latko/operators/gauge/momenta.hpp>

#include "hmc/terms.hpp"
#include "support/files.hpp"
#include "support/operator_checks.hpp"
#include "terms/term_multigrid.hpp"

namespace latko::test {
namespace {

void expect_same_trajectory_by_multigrid(const Fermion& fermion) {
  const GaugeField gauge = weak_random_gauge(small_geometry(), 3, 0.25, {1});
  const auto start = copy_of<double>(gauge.links());
  const Field<double> momenta(gauge.geometry(), start.shape());
  std::vector<Field<double>> ends;
  std::vector<std::int64_t> iterations;
  for (const char* solver : {"cg", "multigrid"}) {
    const std::shared_ptr<ActionTerm> term =
        make_fermion_action(gauge, {fermion.with({{"solver", solver}})});
    term->refresh(gauge, {3});
    MolecularDynamics dynamics({Integrator::leapfrog, 0.2, 3});
    dynamics.add({"term", term});
    draw_momenta(momenta, {4});
    const double before = term->action(gauge);
    dynamics.integrate(gauge, momenta);
    ends.push_back(copy_of<double>(momenta));
    axpby(momenta, 0, momenta, -1);
    dynamics.integrate(gauge, momenta);
    EXPECT_LT(relative_error(gauge.links(), start), 1e-12);
    EXPECT_NEAR(term->action(gauge) / before, 1, 1e-11);
    iterations.push_back(term->iterations());
  }
  EXPECT_LT(relative_error(ends[1], ends[0]), 1e-11);
  EXPECT_LT(iterations[1], 0.7 * iterations[0]);
}

TEST(TermMultigrid, GivesTheForceOfCgAndAReversibleTrajectory) {
  expect_same_trajectory_by_multigrid(Fermion("clover", 2, 0, {0.3}).twisted().in_single());
}

TEST(TermMultigrid, DoesSoForATwistedMass) {
  expect_same_trajectory_by_multigrid(
      Fermion("clover", 2, 0).change({{"mu", 0.05}, {"hasenbusch_mu", {0.3}}}).in_single());
}

TEST(TermMultigrid, TakesOverFromASlowCgAndHandsBackWhereItFails) {
  const GaugeField gauge = read_gauge(source_path("data/su3_a.nersc"), world());
  Wilson light(gauge, {-0.75});
  const auto b = random_field(gauge.geometry(), light.schur_shape(1), 1);
  const Field<double> x(gauge.geometry(), b.shape());
  detail::TermMultigrid multigrid(world(), Precision::float32);
  int tries = 0;
  bool is_cg_fast = true;
  const auto try_cg = [&](int limit) {
    EXPECT_GT(limit, 300);
    ++tries;
    return is_cg_fast;
  };
  detail::TermMultigrid::Mass mass{Krylov::automatic};
  const auto solve = [&] { return multigrid.invert(mass, light.schur(), x, b, 1e-9, try_cg); };
  EXPECT_TRUE(solve());
  EXPECT_EQ(multigrid.iterations(), 0);

  is_cg_fast = false;
  EXPECT_TRUE(solve());
  EXPECT_TRUE(solve());
  EXPECT_EQ(tries, 2);
  const auto product =
      applied<double>(light.schur(), applied<double>(light.schur(), x), Dagger::yes);
  EXPECT_LT(relative_error(product, b), 1e-9);

  const auto first = copy_of<double>(x);
  multigrid.begin_trajectory();
  EXPECT_TRUE(solve());
  EXPECT_EQ(tries, 3);
  EXPECT_EQ(relative_error(x, first), 0);

  Wilson beyond(gauge, {-1.6});
  detail::TermMultigrid::Mass hopeless{Krylov::multigrid};
  EXPECT_FALSE(multigrid.invert(hopeless, beyond.schur(), x, b, 1e-9, try_cg));
  EXPECT_EQ(hopeless.method, Krylov::cg);
}

}  // namespace
}  // namespace latko::test
