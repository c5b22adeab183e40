#include <latko/operators/action.hpp>

#include <latko/core/profile.hpp>
#include <latko/operators/mobius.hpp>
#include <latko/operators/staggered.hpp>
#include <latko/operators/wilson.hpp>
#include <latko/perf/detail/plain_operators.hpp>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

using detail::relative_error;

std::vector<Action> every_action() {
  return {
      Action({{"mass", 0.1}}), Action({{"action", "clover"}, {"mass", 0.1}, {"csw", 1.3}}),
      Action({{"action", "mobius"}, {"mass", 0.1}, {"ls", 4}, {"m5", 1.4}, {"b5", 2}, {"c5", 1}}),
      Action({{"action", "staggered"}, {"mass", 0.1}}),
      Action({{"action", "hisq"}, {"mass", 0.1}, {"naik_epsilon", -0.2}})};
}

Geometry small_lattice() {
  return Lattice{"", {4, 2, 2, 4}, {}, HaloPath::automatic, 3}.geometry();
}

Field<double> image_of(EvenOddOperator& dirac, const Field<double>& in) {
  Field<double> out(in.geometry(), in.shape());
  dirac.apply(out, in, Dagger::no);
  return out;
}

/// How far two operators are apart on a random vector.
double distance(EvenOddOperator& a, EvenOddOperator& b) {
  const Field<double> in = random_field(a.geometry(), a.shape(1), 3);
  return relative_error(image_of(a, in), image_of(b, in));
}

TEST(Actions, MakeTheOperatorsOfTheirKeys) {
  const GaugeField gauge = weak_random_gauge(small_lattice(), 3, 0.3, {1});
  Wilson wilson(gauge, {0.1});
  Wilson clover(gauge, {0.1, 1.3});
  Mobius mobius(gauge, {0.1, 4, 1.4, 2, 1});
  Staggered naive(gauge, {0.1});
  Hisq hisq(gauge, {0.1, -0.2});
  const std::vector<EvenOddOperator*> expected{&wilson, &clover, &mobius, &naive, &hisq};
  for (std::size_t i = 0; i < expected.size(); ++i)
    EXPECT_EQ(distance(*make_dirac(gauge, every_action()[i]), *expected[i]), 0) << i;
}

TEST(Actions, SmearACopyOfTheLinksAndFollowAnUpdate) {
  const Geometry geometry = small_lattice();
  const GaugeField thin = weak_random_gauge(geometry, 3, 0.3, {1});
  const GaugeField smeared = weak_random_gauge(geometry, 3, 0.3, {1});
  const auto before = copy_of<double>(thin.links());
  stout_smear(smeared, {2, 0.12});
  for (const Action& plain : every_action()) {
    const Action stout = plain.with({{"stout_steps", 2}, {"stout_rho", 0.12}});
    const auto expected = make_dirac(smeared, plain);
    EXPECT_EQ(distance(*make_dirac(thin, stout), *expected), 0) << plain.name();
    const auto dirac = make_dirac(GaugeField(geometry, 3), stout);
    const auto update = make_updater(*dirac, stout);
    update(smeared);
    const std::int64_t allocations = profile().allocations;
    update(thin);
    EXPECT_EQ(profile().allocations, allocations) << plain.name();
    EXPECT_LT(distance(*dirac, *expected), 1e-15) << plain.name();
  }
  EXPECT_EQ(relative_error(thin.links(), before), 0);
}

// The plane wave of momentum p = π θ / L has the right boundary phases, so on unit links
// |D ψ|² / |ψ|² = (m + Σ (1 − cos p))² + Σ sin² p.
TEST(Theta, GivesThePlaneWavesOfTheFreeFieldTheirMomentum) {
  const Geometry geometry = small_lattice();
  const Scalars theta{0.3, -0.5, 1.25, 0.9};
  const auto momentum = [&](int mu) { return M_PI * theta[mu] / geometry.size()[mu]; };
  double diagonal = 0.1;
  double sines = 0;
  for (int mu = 0; mu < kDimensions; ++mu) {
    diagonal += 1 - std::cos(momentum(mu));
    sines += std::pow(std::sin(momentum(mu)), 2);
  }
  const auto dirac = make_dirac(GaugeField(geometry, 3), Action({{"mass", 0.1}, {"theta", theta}}));
  const Field<double> wave =
      make_field(geometry, dirac->shape(1), [&](const Coordinate& x, int, int component) {
        double angle = component;
        for (int mu = 0; mu < kDimensions; ++mu) angle += momentum(mu) * x[mu];
        return std::polar(1.0, angle);
      });
  EXPECT_NEAR(norm2(image_of(*dirac, wave))[0] / norm2(wave)[0], diagonal * diagonal + sines,
              1e-13);
}

TEST(Theta, IsExactForQuarterTurns) {
  const Action action({{"mass", 1}, {"theta", {0.5, -3, 4, 1.5}}});
  EXPECT_EQ(action.hop().boundary, (BoundaryPhases{Number(0, 1), -1.0, 1.0, Number(0, -1)}));
  EXPECT_EQ(action.with({{"boundary", {1, 1, 1, -1}}}).hop().boundary, kAntiperiodicTime);
}

TEST(Actions, NameTheKeyThatIsWrong) {
  const Action wilson({{"action", "Wilson"}, {"kappa", 0.125}});
  EXPECT_EQ(wilson.real("mass"), 0);
  const std::vector<std::pair<ActionValues, const char*>> faults{
      {{{"mas", 1}}, "no key 'mas'"},
      {{{"action", "overlap"}}, "'action' must be one of wilson, clover"},
      {{{"action", "clover"}}, "the action clover needs 'csw'"},
      {{{"mass", "light"}}, "'mass' takes numbers"},
      {{{"mass", NAN}}, "'mass' is not a finite number"},
      {{{"mass", {1, 2}}}, "'mass' takes 1 number"},
      {{{"stout_steps", 1.5}}, "'stout_steps' must be a whole number from 0 to 100"},
      {{{"stout_rho", 0.1}}, "'stout_rho' needs 'stout_steps'"},
      {{{"ls", 8}}, "'ls' is for the action mobius"},
      {{{"hasenbusch", {2, 1}}}, "but 1 follows 2"},
      {{{"theta", {0, 0, 0, 1}}, {"boundary", {1, 1, 1, 1}}}, "not both"}};
  for (const auto& fault : faults) EXPECT_REFUSED(wilson.with(fault.first), fault.second);
}

}  // namespace
}  // namespace latko::test
