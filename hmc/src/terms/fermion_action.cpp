#include <latko/hmc/fermion_action.hpp>

#include <cmath>

#include <latko/hmc/detail/fermion_term.hpp>

namespace latko {

using detail::formatted;
using detail::require;

namespace {

/// The pseudofermions give |det D| to some power, which is the weight only if that is real.
void check_real_weight(const Action& fermion, Group group) {
  const double flavors = fermion.real("flavors");
  if (fermion.real("mu") != 0 && std::fmod(flavors, 2) != 0)
    throw KeyError(
        "flavors",
        "twisted-mass fermions come in pairs, of opposite mu, so 'flavors' must be even");
  if (flavors == std::floor(flavors)) return;
  const HopOptions hop = fermion.hop();
  if (!is_real(hop.rep, group)) {
    throw KeyError(
        "flavors",
        formatted("half a flavour needs a real representation, which the {} of {} is not",
                  fermion.word("rep"), group.name()));
  }
  for (const std::complex<double> phase : hop.boundary) {
    if (phase.imag() != 0)
      throw KeyError("theta", "half a flavour needs boundary phases of 1 or -1");
  }
}

}  // namespace

void check_fermion(const Action& fermion, GaugeKind kind) {
  check_real_weight(fermion, kind.group);
  if (fermion.real("c_f") != 1 && !kind.is_open())
    throw KeyError(
        "c_f",
        "'c_f' is for open boundaries; in a run file, give boundary = \"open\" in [lattice]");
  if (fermion.is_staggered() && kind.is_open())
    throw KeyError("action", "staggered fermions need periodic time");
  const double mass = fermion.real("mass");
  if (fermion.is_staggered() && kind.group != Group(3))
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
    check_fermion(fermion, gauge.kind());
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
