// What a run file says. docs/hmc.md explains each key.
#pragma once

#include <map>

#include <latko/ensemble/measurement.hpp>
#include <latko/hmc/checkpoint.hpp>
#include <latko/hmc/fermion_action.hpp>
#include <latko/hmc/gauge_action.hpp>
#include <latko/operators/gauge/heat_bath.hpp>

namespace latko {

struct RunSettings {
  Coordinate size{};
  int colors = 3;
  // Where these are empty, a start from a file has that file's, and any other is periodic SU(N).
  std::optional<Group> group;
  std::optional<TimeBoundary> boundary;
  std::string start = "cold";  ///< or "hot", or a gauge file
  std::uint64_t seed = 1;

  GaugeActionParameters gauge;  ///< its flavours are taken from the fermions
  std::vector<Action> fermions;
  MdParameters md;  ///< with 0 steps, a run takes the checkpoint's, or else `usual_steps`
  int gauge_steps = 1;

  int trajectories = 0;  ///< the total to reach
  /// By default, a cold start warms up for as long as it needs, and others not at all.
  std::optional<int> warmup;
  std::string checkpoint;  ///< empty for none
  int checkpoint_every = 10;
  std::string save;  ///< the prefix of numbered configurations; empty for none
  int save_every = 1;
  std::string save_format = "nersc";
  std::string label;  ///< of the ensemble; by default, its group, size and β

  int reversibility_every = 0;  ///< as in MarkovChain
  /// If it is there, the chain is made by heat bath, and `md` and `gauge_steps` have no effect.
  std::optional<HeatBathParameters> heat_bath = std::nullopt;

  Measurements measurements;
  std::string results;  ///< the file for those
  std::string text;     ///< of the run file, which the results keep

  GaugeKind kind() const {
    return {group ? *group : Group(colors), boundary.value_or(TimeBoundary::periodic)};
  }
};

/// Whether the start is cold or hot, and not a file.
inline bool starts_afresh(const RunSettings& settings) {
  return settings.start == "cold" || settings.start == "hot";
}

/// Throws a KeyError, for "fermion", "action", "group" or "beta", if a heat bath cannot make this
/// theory.
void check_heat_bath(const RunSettings& settings);

/// The outer steps that keep a gauge action's acceptance up on a lattice of this size.
int usual_steps(const Coordinate& size);

// The words for these, in run files and labels.
const std::map<std::string, GaugeActionKind>& gauge_action_names();
const std::map<std::string, Integrator>& integrator_names();

ChainLabel label_of(const RunSettings& settings);

/// The ensemble's label and action, for its files.
GaugeMetadata metadata_of(const RunSettings& settings);

/// The terms on their time scales. Staggered fermions that can share their links are one term.
MolecularDynamics make_dynamics(const RunSettings& settings, const GaugeField& gauge);

}  // namespace latko
