// Fermion determinants as pseudofermion actions. docs/hmc.md has the formulas.
#pragma once

#include <memory>

#include <latko/hmc/action_term.hpp>
#include <latko/operators/action.hpp>

namespace latko {

/// Throws a KeyError for what a Dirac operator allows, but HMC of such a field does not.
void check_fermion(const Action& fermion, GaugeKind kind);

/// Whether the two are staggered fermions that smear alike, and so can be in one term.
bool share_links(const Action& a, const Action& b);

/// One term for one kind of fermion, or for several that share their links. It then smears once,
/// and takes the sum of their forces back through the smearing once. `gauge` gives the lattice.
///
/// The weight is |det D|^flavors for Wilson and clover, the same of det D(mass) / det D(1) for
/// Möbius, and (det D)^(flavors / 4) for staggered and HISQ.
std::unique_ptr<ActionTerm> make_fermion_action(const GaugeField& gauge,
                                                const std::vector<Action>& fermions);

/// For an application that has its own pseudofermions: adds to the target the derivative of
/// Σ weights[i] x[i]† K x[i] at fixed x, and with a clover term that of −flavors log det A_ee.
/// `term` comes from make_fermion_action, and K is at its first fermion's Naik epsilon and mass:
/// 4 m² − D² on the even sites for staggered fermions, and else M† M on the odd sites.
void add_fermion_force(const ForceTarget& target, ActionTerm& term, const GaugeField& gauge,
                       const Scalars& weights, const std::vector<Field<double>>& x);

}  // namespace latko
