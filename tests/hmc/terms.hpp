// One of each kind of action term.
#pragma once

#include <latko/hmc/run_settings.hpp>

#include "support/lattices.hpp"

namespace latko::test {

struct TermCase {
  std::string name;
  GaugeKind kind;
  std::vector<Action> fermions;  ///< none for a gauge action
  GaugeActionKind gauge = GaugeActionKind::wilson;

  std::shared_ptr<ActionTerm> make(const GaugeField& links) const {
    if (!fermions.empty()) return make_fermion_action(links, fermions);
    return std::make_shared<GaugeAction>(
        links.geometry(), GaugeActionParameters{gauge, 2.5, 0.8, 3, links.is_open() ? 1.3 : 1});
  }
};

inline std::ostream& operator<<(std::ostream& out, const TermCase& term) {
  return out << term.name;
}

/// With tight tolerances and no filter, so that its force is exact.
struct Fermion : Action {
  Fermion(const char* action, double flavors, double mass, const Scalars& heavier = {})
      : Action({{"flavors", flavors},
                {"mass", mass},
                {"hasenbusch", heavier},
                {"force_tol", 1e-12},
                {"action_tol", 1e-12},
                {"sloppy", "double"}}) {
    const std::map<std::string, ActionValues> own{{"clover", {{"csw", 1.3}}},
                                                  {"mobius", {{"ls", 2}, {"m5", 0.7}}},
                                                  {"hisq", {{"force_filter", 0}}}};
    ActionValues values = own.count(action) > 0 ? own.at(action) : ActionValues{};
    values["action"] = action;
    change(values);
  }

  Fermion change(const ActionValues& values) {
    Action::operator=(with(values));
    return *this;
  }
  Fermion in(const char* rep) { return change({{"rep", rep}}); }
  Fermion adjoint() { return change({{"rep", "adjoint"}}); }
  Fermion smeared(int steps) { return change({{"stout_steps", steps}, {"stout_rho", 0.12}}); }
  Fermion twisted() { return change({{"theta", {0.5, 0, -0.2, 1}}}); }
  Fermion in_single() { return change({{"sloppy", "single"}}); }
  Fermion with_epsilon(double epsilon) { return change({{"naik_epsilon", epsilon}}); }
};

inline std::vector<TermCase> fermion_cases() {
  const Group sp4 = Group::named("sp4");
  const GaugeKind open(2, TimeBoundary::open);
  return {{"TwistedRatios",
           2,
           {Fermion("wilson", 2, 0.2)
                .change({{"mu", 0.1}, {"hasenbusch_mu", {0.5, 1.0}}})
                .in_single()}},
          {"TwistedCloverRatio",
           3,
           {Fermion("clover", 2, 0.5)
                .change({{"mu", -0.3}, {"hasenbusch", {0.7}}, {"hasenbusch_mu", {0.8}}})}},
          {"OpenCloverStout",
           open,
           {Fermion("clover", 2, 0.6).change({{"c_f", 1.4}}).smeared(1).twisted()}},
          {"OpenWilsonAdjoint", open, {Fermion("wilson", 1, 0.5).change({{"c_f", 1.4}}).adjoint()}},
          {"OpenMobius", open, {Fermion("mobius", 2, 0.3)}},
          {"Su4CloverStout", 4, {Fermion("clover", 2, 1).smeared(1)}},
          {"Su4SymmetricWilson", 4, {Fermion("wilson", 2, 2).in("symmetric").twisted()}},
          {"Su4AntisymmetricClover", 4, {Fermion("clover", 2, 2).in("antisymmetric").in_single()}},
          {"SextetTwistedClover",
           3,
           {Fermion("clover", 2, 2).in("symmetric").change({{"mu", 0.5}}).twisted()}},
          {"Sp4WilsonStout", sp4, {Fermion("wilson", 2, 1).smeared(2)}},
          {"Sp4AntisymmetricCloverHalf", sp4, {Fermion("clover", 0.5, 2).in("antisymmetric")}},
          {"WilsonTwo", 3, {Fermion("wilson", 2, 0.5).twisted().in_single()}},
          {"WilsonThreeHasenbuschStout", 2, {Fermion("wilson", 3, 0.3, {1}).smeared(2)}},
          {"WilsonAdjointOne", 2, {Fermion("wilson", 1, 0.5).adjoint().twisted()}},
          {"CloverOneStout", 3, {Fermion("clover", 1, 1).smeared(1).in_single()}},
          {"CloverTwoHasenbusch", 2, {Fermion("clover", 2, 0.6, {1, 2})}},
          {"CloverAdjointSu2", 2, {Fermion("clover", 2, 1).adjoint().twisted()}},
          {"CloverAdjointSu3", 3, {Fermion("clover", 2, 3).adjoint()}},
          {"MobiusTwo", 3, {Fermion("mobius", 2, 0.3).in_single()}},
          {"MobiusOne", 2, {Fermion("mobius", 1, 0.3).twisted()}},
          {"StaggeredFourHasenbusch", 3, {Fermion("staggered", 4, 0.5, {0.8}).twisted()}},
          {"StaggeredTwoPlusFiveStout",
           3,
           {Fermion("staggered", 2, 0.5).smeared(1), Fermion("staggered", 5, 0.7).smeared(1)}},
          {"HisqTwoPlusOnePlusOne",
           3,
           {Fermion("hisq", 2, 0.5, {0.9}).in_single(), Fermion("hisq", 1, 0.7).in_single(),
            Fermion("hisq", 1, 1).with_epsilon(-0.3).in_single()}}};
}

inline std::vector<TermCase> term_cases() {
  std::vector<TermCase> cases = fermion_cases();
  cases.insert(
      cases.end(),
      {{"WilsonGauge", 3, {}},
       {"OpenWilsonGauge", {Group(3), TimeBoundary::open}, {}},
       {"OpenIwasakiSp4", {Group::named("sp4"), TimeBoundary::open}, {}, GaugeActionKind::iwasaki},
       {"SymanzikSu4", 4, {}, GaugeActionKind::symanzik},
       {"SymanzikSu2", 2, {}, GaugeActionKind::symanzik},
       {"Iwasaki", 3, {}, GaugeActionKind::iwasaki},
       {"Dbw2Su2", 2, {}, GaugeActionKind::dbw2},
       {"OneLoopSymanzik", 3, {}, GaugeActionKind::one_loop_symanzik}});
  return cases;
}

/// Shared among the ranks along t, and then x.
inline Geometry small_geometry() {
  return Lattice{"", {4, 2, 2, 4}, {}, HaloPath::automatic, 3}.geometry();
}

}  // namespace latko::test
