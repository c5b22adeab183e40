// Fermion determinants as pseudofermion actions. docs/hmc.md has the formulas.
#pragma once

#include <memory>

#include <latko/hmc/action_term.hpp>
#include <latko/operators/mobius.hpp>
#include <latko/operators/smearing/unitarizer.hpp>
#include <latko/operators/stout.hpp>

namespace latko {

inline constexpr int kMostFlavors = 64;

enum class FermionKind { wilson, clover, mobius, staggered, hisq };

/// The weight is |det D|^flavors for Wilson and clover, the same of det D(mass) / det D(1) for
/// Möbius, and (det D)^(flavors / 4) for staggered and HISQ.
struct FermionParameters {
  FermionKind kind = FermionKind::wilson;
  int flavors = 2;
  double mass = 0;
  Scalars hasenbusch = {};  ///< heavier masses, in rising order
  double csw = 0;
  int ls = MobiusParameters{}.ls;
  double m5 = MobiusParameters{}.m5;
  double b5 = MobiusParameters{}.b5;
  double c5 = MobiusParameters{}.c5;
  double naik_epsilon = 0;
  double force_filter = kUsualForceFilter;
  HopOptions hop = {};
  StoutParameters stout = {};
  /// Of the solves and of the rational approximations.
  double force_tolerance = 1e-7;
  double action_tolerance = 1e-10;
  Precision sloppy = Precision::float32;

  bool is_staggered() const { return kind == FermionKind::staggered || kind == FermionKind::hisq; }
};

/// Throws for impossible values. For use before costly preparations.
void check_fermion(const FermionParameters& parameters, int colors);

/// Whether the two are staggered fermions that smear alike, and so can be in one term.
bool share_links(const FermionParameters& a, const FermionParameters& b);

/// One term for one kind of fermion, or for several that share their links. It then smears once,
/// and takes the sum of their forces back through the smearing once. `gauge` gives the lattice.
std::unique_ptr<ActionTerm> make_fermion_action(const GaugeField& gauge,
                                                const std::vector<FermionParameters>& fermions);

/// For an application that has its own pseudofermions: adds to the target the derivative of
/// Σ weights[i] x[i]† K x[i] at fixed x, and with a clover term that of −flavors log det A_ee.
/// `term` comes from make_fermion_action, and K is at its first fermion's Naik epsilon and mass:
/// 4 m² − D² on the even sites for staggered fermions, and else M† M on the odd sites.
void add_fermion_force(const ForceTarget& target, ActionTerm& term, const GaugeField& gauge,
                       const Scalars& weights, const std::vector<Field<double>>& x);

}  // namespace latko
