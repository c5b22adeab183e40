// Which hadrons to measure, and from what source. The program and ensemble files share its checks.
#pragma once

#include <latko/operators/action.hpp>
#include <latko/operators/measure/correlators.hpp>
#include <latko/operators/measure/diluted_source.hpp>

namespace latko {

struct HadronChoice {
  SourceKind source = SourceKind::point;
  std::vector<Meson> mesons = {};
  std::vector<Momentum> momenta = {Momentum{}};  ///< of the mesons
  std::vector<Baryon> baryons = {};
  GaussianSmearing smear_source = {};
  GaussianSmearing smear_sink = {};
  StoutParameters smear_links = {};  ///< those of the two smearings

  bool smears() const { return smear_source.width > 0 || smear_sink.width > 0; }
};

const std::map<std::string, SourceKind>& source_names();

/// From the list WIDTH,STEPS or RHO,STEPS. They throw a KeyError for `key`.
GaussianSmearing gaussian_smearing_from(const std::string& key, const Scalars& values);
StoutParameters link_smearing_from(const std::string& key, const Scalars& values);

/// Throws a KeyError, named after a member, for a correlator that would mean nothing.
void check_hadrons(const HadronChoice& choice, const Action& action, Group group = 3);

/// Whether its solutions have a mid-point, for the residual mass.
inline bool has_midpoint(const Action& action) {
  return action.name() == "mobius" && action.integer("ls") % 2 == 0;
}

}  // namespace latko
