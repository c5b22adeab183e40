// What helps to tune HMC: force sizes, Hasenbusch factors and the check of reversibility.

#include <latko/operators/gauge/momenta.hpp>

#include "hmc/terms.hpp"
#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(LargestLinkNorm);

TEST_P(LargestLinkNorm, FindsOneLinkOnAnyRank) {
  const Coordinate last = geometry.size() + Coordinate{-1, -1, -1, -1};
  for (const int colors : {2, 3}) {
    const auto with_peak = [&](const Coordinate& place, double height) {
      return largest_link_norm(
          make_field(geometry, link_shape(colors), [&](const Coordinate& x, int mu, int entry) {
            return Number(0, entry != 1 ? 0 : (x == place && mu == 2 ? height : 1));
          }));
    };
    EXPECT_EQ(with_peak(last, -7), 7);
    EXPECT_EQ(with_peak({1, 0, 0, 0}, 3), 3);
    EXPECT_EQ(with_peak(last, NAN), HUGE_VAL);
  }
}

std::vector<TermCase> factored_cases() {
  const ActionValues scales{{"hasenbusch_substeps", {2, 4}}};
  const ActionValues scale{{"hasenbusch_substeps", Scalars{2}}};
  return {{"CloverStout", 2, {Fermion("clover", 3, 0.6, {1, 2}).smeared(1).change(scales)}},
          {"Mobius", 2, {Fermion("mobius", 2, 0.3, {0.6}).change(scale)}},
          {"Hisq",
           3,
           {Fermion("hisq", 1, 0.7), Fermion("hisq", 2, 0.5, {0.9}).change(scale),
            Fermion("hisq", 1, 1).with_epsilon(-0.3)}}};
}

class Factors : public testing::TestWithParam<TermCase> {
 protected:
  GaugeField gauge = weak_random_gauge(small_geometry(), GetParam().kind, 0.3, {1});
  std::shared_ptr<ActionTerm> term = GetParam().make(gauge);
  Field<double> momenta{gauge.geometry(), gauge.links().shape()};
};

INSTANTIATE_TEST_SUITE_P(Terms, Factors, testing::ValuesIn(factored_cases()),
                         testing::PrintToStringParamName());

TEST_P(Factors, HaveForcesThatAddUpAndAreReportedEachInItsRow) {
  auto& product = dynamic_cast<FactoredTerm&>(*term);
  term->refresh(gauge, {2});
  const Field<double> whole(gauge.geometry(), momenta.shape());
  term->force(ForceTarget::kick(whole, 1, gauge), gauge);
  const Field<double> sum(gauge.geometry(), momenta.shape());
  const GaugeField other = weak_random_gauge(gauge.geometry(), gauge.colors(), 0.2, {3});
  std::vector<Field<double>> forces;
  for (int i = 0; i < static_cast<int>(product.factors().size()); ++i) {
    // An operator that the factor needs but does not update would keep these links.
    term->action(other);
    forces.emplace_back(gauge.geometry(), momenta.shape());
    product.prepare_force(gauge, {i});
    product.add_force(ForceTarget::kick(forces[i], 1, gauge), {i});
    axpby(sum, 1, forces[i], 1);
  }
  EXPECT_LT(relative_error(sum, whole), 1e-12);

  MolecularDynamics dynamics({Integrator::leapfrog, 1e-3, 1});
  dynamics.add({"term", term});
  const std::int64_t before = term->iterations();
  dynamics.integrate(gauge, momenta);
  const Term& total = dynamics.terms()[0];
  ASSERT_EQ(total.factors.size(), forces.size());
  std::int64_t iterations = 0;
  double seconds = 0;
  for (std::size_t i = 0; i < forces.size(); ++i) {
    const Term& row = total.factors[i];
    EXPECT_EQ(row.forces, row.substeps + 1);
    EXPECT_NEAR(row.force_size_sum, std::sqrt(gauge.colors() * mean_link_norm(forces[i])), 1e-11);
    EXPECT_NEAR(row.largest_force, largest_link_norm(forces[i]), 1e-11);
    EXPECT_GT(row.iterations, 0);
    iterations += row.iterations;
    seconds += row.seconds;
  }
  EXPECT_EQ(iterations, term->iterations() - before);
  EXPECT_NEAR(seconds, total.seconds, 1e-9);
}

TEST_P(Factors, OnTheirOwnScalesConserveTheEnergyToSecondOrder) {
  term->refresh(gauge, {2});
  const auto start = copy_of<double>(gauge.links());
  const auto change_with = [&](int steps) {
    copy(gauge.links(), start);
    draw_momenta(momenta, {3});
    MolecularDynamics dynamics({Integrator::leapfrog, 0.05, steps});
    dynamics.add({"term", term});
    const double before = kinetic_energy(momenta) + term->action(gauge);
    dynamics.integrate(gauge, momenta);
    return kinetic_energy(momenta) + term->action(gauge) - before;
  };
  EXPECT_NEAR(change_with(1) / change_with(2), 4, 0.2);
}

TEST(ForceSizes, CanBeTakenOfEveryForceWithoutChangingTheTrajectory) {
  std::vector<Field<double>> ends;
  for (const bool every : {false, true}) {
    // The force on the unit field vanishes, so only later ones have a size.
    const GaugeField gauge(small_geometry(), 2);
    const Field<double> momenta(gauge.geometry(), gauge.links().shape());
    draw_momenta(momenta, {1});
    MolecularDynamics dynamics({Integrator::force_gradient, 0.5, 3, every});
    dynamics.add({"gauge", std::make_shared<GaugeAction>(gauge.geometry(), Loops{2})});
    dynamics.integrate(gauge, momenta);
    EXPECT_EQ(dynamics.terms()[0].force_sizes, every ? 7 : 1);
    EXPECT_EQ(dynamics.terms()[0].largest_force > 1, every);
    ends.push_back(gauge.links());
  }
  EXPECT_LT(relative_error(ends[0], ends[1]), 1e-14);
}

/// Has a force that grows with each call, which no way back can undo.
class Drifting : public GaugeAction {
 public:
  using GaugeAction::GaugeAction;
  void force(const ForceTarget& target, const GaugeField& gauge) override {
    GaugeAction::force(target.times(1 + 0.01 * ++calls_), gauge);
  }

 private:
  int calls_ = 0;
};

TEST(ReversibilityCheck, SeesAForceThatRemembers) {
  const GaugeField gauge = weak_random_gauge(small_geometry(), 3, 0.3, {1});
  const auto reversal_with = [&](std::shared_ptr<ActionTerm> term) {
    MolecularDynamics dynamics({Integrator::omelyan, 0.5, 4});
    dynamics.add({"gauge", std::move(term)});
    MarkovChain chain(gauge, dynamics, 1);
    chain.reversibility_every = 2;
    EXPECT_FALSE(chain.advance(false).value().reversal.has_value());
    return chain.advance(false).value().reversal.value();
  };
  const Reversal exact = reversal_with(std::make_shared<GaugeAction>(gauge.geometry(), Loops{5}));
  EXPECT_LT(exact.link_deviation, 1e-13);
  EXPECT_LT(std::abs(exact.ddh), 1e-10);
  const Reversal drifting = reversal_with(std::make_shared<Drifting>(gauge.geometry(), Loops{5}));
  EXPECT_GT(drifting.link_deviation, 1e-3);
  EXPECT_GT(std::abs(drifting.ddh), 1e-3);
}

}  // namespace
}  // namespace latko::test
