#include <latko/hmc/fermion_action.hpp>

#include <latko/hmc/detail/fermion_term.hpp>
#include <latko/operators/hop/boundary.hpp>

namespace latko {

using detail::require;

void check_fermion(const FermionParameters& parameters, int colors) {
  constexpr std::size_t kMostMasses = 32;
  require(parameters.flavors >= 1 && parameters.flavors <= kMostFlavors,
          "the number of flavours must be from 1 to ", kMostFlavors, ", not ", parameters.flavors);
  require(std::isfinite(parameters.mass), "the mass is not a finite number");
  require(parameters.kind == FermionKind::clover || parameters.csw == 0,
          "csw is for clover fermions");
  require(parameters.kind == FermionKind::hisq || parameters.naik_epsilon == 0,
          "the Naik epsilon is for HISQ fermions");
  require(parameters.naik_epsilon > -1, "the Naik epsilon must be above -1");
  for (const double tolerance : {parameters.force_tolerance, parameters.action_tolerance})
    require(tolerance > 0 && tolerance < 1, "a tolerance must lie between 0 and 1, not ",
            tolerance);
  require(parameters.hasenbusch.size() <= kMostMasses, "there may be up to ", kMostMasses,
          " Hasenbusch masses");
  double heaviest = parameters.mass;
  for (const double mass : parameters.hasenbusch) {
    require(mass > heaviest && std::isfinite(mass),
            "each Hasenbusch mass must be above the one before, but ", mass, " follows ", heaviest);
    heaviest = mass;
  }
  require(parameters.kind != FermionKind::mobius || heaviest < 1,
          "the masses of Möbius fermions must be below the Pauli-Villars mass of 1");
  if (parameters.kind == FermionKind::mobius) check_domain_wall_height(parameters.m5);
  check_boundary(parameters.hop.boundary);
  if (!parameters.is_staggered()) return;
  require(colors == 3 && parameters.hop.rep == Representation::fundamental,
          "staggered fermions are for fundamental SU(3)");
  require(parameters.mass > 0, "the mass of staggered fermions must be positive, not ",
          parameters.mass);
}

bool share_links(const FermionParameters& a, const FermionParameters& b) {
  return a.is_staggered() && a.kind == b.kind && a.stout.steps == b.stout.steps &&
         (a.stout.steps == 0 || a.stout.rho == b.stout.rho) && a.force_filter == b.force_filter &&
         a.hop.boundary == b.hop.boundary && a.hop.recon == b.hop.recon && a.sloppy == b.sloppy;
}

std::unique_ptr<ActionTerm> make_fermion_action(const GaugeField& gauge,
                                                const std::vector<FermionParameters>& fermions) {
  require(!fermions.empty(), "a fermion action needs a fermion");
  for (const FermionParameters& fermion : fermions) {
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
