// A [[measure]] table of the kind "hadrons".
#pragma once

#include <latko/operators/gauge/gauge_fixing.hpp>
#include <latko/operators/measure/hadron_choice.hpp>

#include "kinds.hpp"

namespace latko::detail {

struct HadronSettings {
  explicit HadronSettings(const RunTable& table);

  /// Whether the axial current gives a quark mass: that of Wilson and clover quarks.
  bool has_pcac() const { return quarks.actions[0].takes(action_key("kappa")); }

  Quarks quarks;
  HadronChoice choice;
  std::vector<Coordinate> positions;  ///< empty if they are random, or not given
  bool has_random_positions = false;
  int sources = 1;
  GaugeFixing fixing;  ///< for a wall
  std::string text;    ///< for Measurement::settings

  // These change only the analysis.
  std::optional<std::pair<int, int>> fit;
  double c_a;
};

/// Empty at rest, and else as " momentum 1,0,0".
std::string momentum_suffix(const Momentum& p);

// The correlators with a sink that is not smeared. Their names take the suffix of the mass.
inline constexpr const char* kLocalPion = "local_pion";
inline constexpr const char* kLocalAxial = "local_axial";
inline constexpr const char* kMidpoint = "midpoint";
/// The slices from the sources to the last one, which only open boundaries have.
inline constexpr const char* kSlicesAhead = "slices_ahead";

void summarize_hadrons(Summary& summary, const Samples& samples, const HadronSettings& settings);

}  // namespace latko::detail
