#include <Eigen/LU>
#include <nlohmann/json.hpp>

#include <latko/hmc/detail/fermion_term.hpp>
#include <latko/operators/gauge/momenta.hpp>
#include <latko/operators/smearing/unitarizer.hpp>
#include <latko/perf/detail/force_check.hpp>

#include "hmc/terms.hpp"
#include "support/files.hpp"
#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

double force_error(ActionTerm& term, const GaugeField& gauge) {
  term.refresh(gauge, {3});
  return detail::force_error(
      gauge, [&](const GaugeField& at) { return term.action(at); },
      [&](const ForceTarget& target, const GaugeField& at) { term.force(target, at); }, 1e-3);
}

class EveryTerm : public testing::TestWithParam<TermCase> {
 protected:
  GaugeField gauge = weak_random_gauge(small_geometry(), GetParam().kind, 0.25, {1});
  std::shared_ptr<ActionTerm> term = GetParam().make(gauge);
};

INSTANTIATE_TEST_SUITE_P(Terms, EveryTerm, testing::ValuesIn(term_cases()),
                         testing::PrintToStringParamName());

TEST_P(EveryTerm, HasTheForceOfItsAction) { EXPECT_LT(force_error(*term, gauge), 1e-7); }

TEST_P(EveryTerm, IsReversibleAndKeepsTheEnergyToSecondOrder) {
  // What the ranks add is the force, which the test above covers.
  if (world().size() > 1) GTEST_SKIP() << "for one rank";
  term->refresh(gauge, {3});
  const auto start = copy_of<double>(gauge.links());
  const Field<double> momenta(gauge.geometry(), start.shape());
  const auto energy = [&] { return kinetic_energy(momenta) + term->action(gauge); };
  const auto change_with = [&](int steps) {
    MolecularDynamics dynamics({Integrator::leapfrog, 0.04, steps});
    dynamics.add({"term", term});
    draw_momenta(momenta, {4});
    const double before = energy();
    dynamics.integrate(gauge, momenta);
    const double change = energy() - before;
    EXPECT_LT(distance_from_group(gauge), 1e-14);
    axpby(momenta, 0, momenta, -1);
    dynamics.integrate(gauge, momenta);
    EXPECT_LT(relative_error(gauge.links(), start), 1e-13);
    EXPECT_NEAR(energy(), before, 1e-9);
    return change;
  };
  EXPECT_NEAR(change_with(1) / change_with(2), 4, 0.1);
}

LATKO_TEST_ON_LATTICES(Forces);

TEST_P(Forces, HoldOnEveryLayout) {
  if (geometry.volume() > 2400) GTEST_SKIP() << "too slow for what it adds";
  const GaugeField gauge = weak_random_gauge(geometry, 3, 0.25, {1});
  for (const TermCase& term :
       {TermCase{"gauge", 3, {}, GaugeActionKind::one_loop_symanzik},
        TermCase{"clover", 3, {Fermion("clover", 2, 8).smeared(1).twisted()}},
        TermCase{"hisq", 3, {Fermion("hisq", 4, 8).twisted()}}}) {
    EXPECT_LT(force_error(*term.make(gauge), gauge), 1e-7) << term;
  }
}

TEST_P(Forces, HoldForLargeLinksAndOpenBoundariesOnEveryLayout) {
  if (geometry.volume() > 1600 || geometry.size()[kTime] < 4)
    GTEST_SKIP() << "too slow, or too short";
  const GaugeField gauge = weak_random_gauge(geometry, {3, TimeBoundary::open}, 0.25, {1});
  for (const TermCase& term :
       {TermCase{"gauge", gauge.kind(), {}, GaugeActionKind::iwasaki},
        TermCase{"sextet", gauge.kind(), {Fermion("clover", 2, 8).in("symmetric").twisted()}}}) {
    EXPECT_LT(force_error(*term.make(gauge), gauge), 1e-7) << term;
  }
}

TEST(OpenGaugeAction, AgreesWithOpenQcd) {
  const Geometry geometry(alone(), {8, 8, 8, 8});
  const GaugeField gauge = random_gauge(geometry, {3, TimeBoundary::open}, {1});
  stout_smear(gauge, {2});
  const auto values = nlohmann::json::parse(read_file(source_path("tests/reference/openqcd.json")));
  GaugeAction action(geometry, {GaugeActionKind::symanzik, 3.4, 1, 0, 1.1});
  EXPECT_NEAR(action.action(gauge) / values["smeared_random"]["action"].get<double>(), 1, 1e-12);
}

TEST(ForceFilter, TakesTheDerivativeOfTheShiftedProjection) {
  // For V = s U and a change along V, the filtered W = s (s² + δ)^(−1/2) U has this slope.
  const Geometry geometry(alone(), {2, 2, 2, 2});
  const Field<double> unitary = random_gauge(geometry, 3, {1}).links();
  for (const auto& [size, slope] :
       {std::pair(0.0, std::pow(0.01, -0.5)), std::pair(0.09, 0.01 * std::pow(0.0181, -1.5)),
        std::pair(0.11, 0.0)}) {
    const auto v = copy_of<double>(unitary);
    const auto bar = copy_of<double>(unitary);
    axpby(v, 0, v, size);
    unitarize_backward(bar, v, 0.01);
    axpby(bar, -slope, unitary, 1);
    EXPECT_LT(mean_link_norm(bar), 1e-24) << size;
  }
}

/// log |det| of a linear map, from its dense matrix.
double log_determinant(const Field<double>& model,
                       const std::function<void(const Field<double>&, const Field<double>&)>& map) {
  const Field<double> in(model.geometry(), model.shape());
  const Field<double> out(model.geometry(), model.shape());
  std::vector<double> unit(copy_to_host(in).size(), 0.0);
  const auto size = static_cast<Eigen::Index>(unit.size() / 2);
  Eigen::MatrixXcd dense(size, size);
  for (Eigen::Index column = 0; column < size; ++column) {
    unit[2 * column] = 1;
    copy_from_host(in, unit);
    unit[2 * column] = 0;
    map(out, in);
    const std::vector<double> image = copy_to_host(out);
    for (Eigen::Index row = 0; row < size; ++row)
      dense(row, column) = {image[2 * row], image[2 * row + 1]};
  }
  const Eigen::PartialPivLU<Eigen::MatrixXcd> factors(dense);
  double sum = 0;
  for (Eigen::Index i = 0; i < size; ++i) sum += std::log(std::abs(factors.matrixLU()(i, i)));
  return sum;
}

/// The logarithm of the weight that the manual promises, from the operator on the whole lattice.
double promised_weight(const GaugeField& gauge, const Action& fermion) {
  const auto of = [&](const Action& action) {
    const auto dirac = make_dirac(gauge, action);
    return fermion.real("flavors") * log_determinant({gauge.geometry(), dirac->shape(1)},
                                                     [&](const auto& out, const auto& in) {
                                                       dirac->apply(out, in, Dagger::no);
                                                     });
  };
  if (fermion.is_staggered()) return of(fermion) / 4;
  return of(fermion) - (fermion.name() == "mobius" ? of(fermion.with({{"mass", 1}})) : 0);
}

class EveryFermion : public testing::TestWithParam<TermCase> {
 protected:
  void SetUp() override {
    if (world().size() > 1) GTEST_SKIP() << "for one rank";
  }

  Geometry geometry{alone(), {2, 2, 2, GetParam().kind.is_open() ? 4 : 2}};
  std::shared_ptr<ActionTerm> held = GetParam().make(GaugeField(geometry, GetParam().kind));
  detail::FermionTerm& term = dynamic_cast<detail::FermionTerm&>(*held);
};

INSTANTIATE_TEST_SUITE_P(Terms, EveryFermion, testing::ValuesIn(fermion_cases()),
                         testing::PrintToStringParamName());

// Integrating φ out leaves exp(−S(φ = 0)) / det Q, up to a factor that does not depend on the
// links.
TEST_P(EveryFermion, HasTheWeightOfItsDeterminant) {
  std::vector<double> promised;
  std::vector<double> actual;
  for (const double spread : {0.4, 0.2}) {
    const GaugeField gauge = weak_random_gauge(geometry, GetParam().kind, spread, {1});
    promised.push_back(0);
    for (const Action& fermion : GetParam().fermions)
      promised.back() += promised_weight(gauge, fermion);
    term.refresh(gauge, {3});
    actual.push_back(-term.action(gauge));
    for (detail::Pseudofermion& field : term.pseudofermions()) {
      const Field<double> image(geometry, field.field().shape());
      field.apply_form(image, field.field());
      actual.back() += inner_product(field.field(), image).real() -
                       log_determinant(image, [&](const auto& out, const auto& in) {
                         field.apply_form(out, in);
                       });
    }
    EXPECT_EQ(term.review(), "");
  }
  ASSERT_GT(std::abs(promised[1] - promised[0]), 1e-3);
  EXPECT_NEAR(actual[1] - actual[0], promised[1] - promised[0], 1e-8);
}

// A Gaussian field has an action of one for each complex component, with a variance of one.
TEST_P(EveryFermion, IsRefreshedFromItsOwnAction) {
  constexpr int kDraws = 60;
  const GaugeField gauge = weak_random_gauge(geometry, GetParam().kind, 0.3, {1});
  Scalars sums(term.pseudofermions().size(), 0.0);
  for (std::uint64_t draw = 0; draw < kDraws; ++draw) {
    term.refresh(gauge, {draw});
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += term.pseudofermions()[i].action();
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const double count = kDraws * term.pseudofermions()[i].field().local_reals() / 2;
    EXPECT_NEAR(sums[i], count, 3.5 * std::sqrt(count)) << "pseudofermion " << i;
  }
}

}  // namespace
}  // namespace latko::test
