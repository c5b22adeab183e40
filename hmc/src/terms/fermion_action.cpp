#include <latko/hmc/fermion_action.hpp>

#include <latko/hmc/detail/fermion_term.hpp>

namespace latko {

using detail::formatted;
using detail::require;

void check_fermion(const Action& fermion, int colors) {
  const double mass = fermion.real("mass");
  if (fermion.is_staggered() && colors != 3)
    throw KeyError("action", "staggered fermions are for fundamental SU(3)");
  if (fermion.is_staggered() && mass <= 0)
    throw KeyError("mass",
                   formatted("the mass of staggered fermions must be positive, not {}", mass));
  if (fermion.real("naik_epsilon") <= -1)
    throw KeyError("naik_epsilon", "the Naik epsilon must be above -1");
  const Scalars& heavier = fermion.list("hasenbusch");
  if (fermion.name() == "mobius" && (heavier.empty() ? mass : heavier.back()) >= 1) {
    throw KeyError(mass >= 1 ? "mass" : "hasenbusch",
                   "the masses of Möbius fermions must be below the Pauli-Villars mass of 1");
  }
}

bool share_links(const Action& a, const Action& b) {
  const auto keys = {"action", "stout_steps", "stout_rho", "force_filter", "recon", "sloppy"};
  return a.is_staggered() && a.hop().boundary == b.hop().boundary &&
         std::all_of(keys.begin(), keys.end(),
                     [&](const char* key) { return a.value(key) == b.value(key); });
}

std::unique_ptr<ActionTerm> make_fermion_action(const GaugeField& gauge,
                                                const std::vector<Action>& fermions) {
  require(!fermions.empty(), "a fermion action needs a fermion");
  for (const Action& fermion : fermions) {
    check_fermion(fermion, gauge.colors());
    require(fermions.size() == 1 || share_links(fermion, fermions[0]),
            "only staggered fermions that smear alike can be in one term");
  }
  if (fermions[0].is_staggered()) return detail::make_staggered_term(gauge, fermions);
  return detail::make_wilson_term(gauge, fermions[0]);
}

void add_fermion_force(const ForceTarget& target, ActionTerm& term, const GaugeField& gauge,
                       const Scalars& weights, const std::vector<Field<double>>& x) {
  auto* fermions = dynamic_cast<detail::FermionTerm*>(&term);
  require(fermions != nullptr, "a fermion force needs a fermion action");
  fermions->force_from(target, gauge, weights, x);
}

}  // namespace latko
