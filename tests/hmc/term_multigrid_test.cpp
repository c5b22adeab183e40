// Fermion terms whose solves use multigrid.

#include <latko/io/read_gauge.hpp>
#include <latko/operators/gauge/momenta.hpp>

#include "hmc/terms.hpp"
#include "support/files.hpp"
#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

TEST(TermMultigrid, GivesTheForceOfCgAndAReversibleTrajectory) {
  const GaugeField gauge = weak_random_gauge(small_geometry(), 3, 0.25, {1});
  const auto start = copy_of<double>(gauge.links());
  const Field<double> momenta(gauge.geometry(), start.shape());
  std::vector<Field<double>> ends;
  std::vector<std::int64_t> iterations;
  for (const char* solver : {"cg", "multigrid"}) {
    const std::shared_ptr<ActionTerm> term = make_fermion_action(
        gauge, {Fermion("clover", 2, 0, {0.3}).twisted().in_single().change({{"solver", solver}})});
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

TEST(TermMultigrid, IsChosenWhereCgIsSlowAndAnewInEachTrajectory) {
  const GaugeField gauge = read_gauge(source_path("data/su3_a.nersc"), world());
  const auto iterations_of = [&](const char* solver, double kappa) {
    const auto term = make_fermion_action(
        gauge,
        {Action({{"action", "clover"}, {"csw", 1.769}, {"kappa", kappa}, {"solver", solver}})});
    std::vector<std::int64_t> counts;
    for (int i = 0; i < 3; ++i) {
      if (i != 1) term->refresh(gauge, {3});
      const std::int64_t before = term->iterations();
      term->action(gauge);
      counts.push_back(term->iterations() - before);
    }
    EXPECT_EQ(counts[2], counts[0]);
    return counts[1];
  };
  EXPECT_EQ(iterations_of("auto", 0.135), iterations_of("cg", 0.135));
  EXPECT_EQ(iterations_of("auto", 0.1), iterations_of("cg", 0.1));
}

}  // namespace
}  // namespace latko::test
