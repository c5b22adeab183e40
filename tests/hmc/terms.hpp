// One of each kind of action term.
#pragma once

#include <latko/hmc/run_settings.hpp>

#include "support/lattices.hpp"

namespace latko::test {

struct TermCase {
  std::string name;
  int colors;
  std::vector<FermionParameters> fermions;  ///< none for a gauge action
  GaugeActionKind gauge = GaugeActionKind::wilson;

  std::shared_ptr<ActionTerm> make(const GaugeField& links) const {
    if (!fermions.empty()) return make_fermion_action(links, fermions);
    return std::make_shared<GaugeAction>(links.geometry(),
                                         GaugeActionParameters{gauge, 2.5, 0.8, 3});
  }
};

inline std::ostream& operator<<(std::ostream& out, const TermCase& term) {
  return out << term.name;
}

struct Fermion : FermionParameters {
  Fermion(FermionKind action, int count, double bare_mass, const Scalars& heavier = {})
      : FermionParameters{action, count, bare_mass, heavier} {
    csw = action == FermionKind::clover ? 1.3 : 0;
    ls = 2;
    m5 = 0.7;
    force_tolerance = action_tolerance = 1e-12;
    force_filter = 0;
    sloppy = Precision::float64;
  }

  Fermion adjoint() {
    hop.rep = Representation::adjoint;
    return *this;
  }
  Fermion smeared(int steps) {
    stout = {steps, 0.12};
    return *this;
  }
  Fermion twisted() {
    hop.boundary = {Number(0, 1), 1.0, Number(0.8, -0.6), -1.0};
    return *this;
  }
  Fermion in_single() {
    sloppy = Precision::float32;
    return *this;
  }
  Fermion with_epsilon(double epsilon) {
    naik_epsilon = epsilon;
    return *this;
  }
};

inline std::vector<TermCase> fermion_cases() {
  using Kind = FermionKind;
  return {
      {"WilsonTwo", 3, {Fermion(Kind::wilson, 2, 0.5).twisted().in_single()}},
      {"WilsonThreeHasenbuschStout", 2, {Fermion(Kind::wilson, 3, 0.3, {1}).smeared(2)}},
      {"WilsonAdjointOne", 2, {Fermion(Kind::wilson, 1, 0.5).adjoint().twisted()}},
      {"CloverOneStout", 3, {Fermion(Kind::clover, 1, 1).smeared(1).in_single()}},
      {"CloverTwoHasenbusch", 2, {Fermion(Kind::clover, 2, 0.6, {1, 2})}},
      {"CloverAdjointSu2", 2, {Fermion(Kind::clover, 2, 1).adjoint()}},
      {"CloverAdjointSu3", 3, {Fermion(Kind::clover, 2, 3).adjoint()}},
      {"MobiusTwo", 3, {Fermion(Kind::mobius, 2, 0.3).in_single()}},
      {"MobiusOne", 2, {Fermion(Kind::mobius, 1, 0.3)}},
      {"StaggeredFourHasenbusch", 3, {Fermion(Kind::staggered, 4, 0.5, {0.8}).twisted()}},
      {"StaggeredTwoPlusFiveStout",
       3,
       {Fermion(Kind::staggered, 2, 0.5).smeared(1), Fermion(Kind::staggered, 5, 0.7).smeared(1)}},
      {"HisqTwoPlusOnePlusOne",
       3,
       {Fermion(Kind::hisq, 2, 0.5, {0.9}).in_single(), Fermion(Kind::hisq, 1, 0.7).in_single(),
        Fermion(Kind::hisq, 1, 1).with_epsilon(-0.3).in_single()}}};
}

inline std::vector<TermCase> term_cases() {
  std::vector<TermCase> cases = fermion_cases();
  cases.insert(cases.end(), {{"WilsonGauge", 3, {}},
                             {"SymanzikSu2", 2, {}, GaugeActionKind::symanzik},
                             {"Iwasaki", 3, {}, GaugeActionKind::iwasaki},
                             {"OneLoopSymanzik", 3, {}, GaugeActionKind::one_loop_symanzik}});
  return cases;
}

/// Shared among the ranks along t, and then x.
inline Geometry small_geometry() {
  return Lattice{"", {4, 2, 2, 4}, {}, HaloPath::automatic, 3}.geometry();
}

}  // namespace latko::test
