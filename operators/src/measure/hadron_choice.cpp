#include <latko/operators/measure/hadron_choice.hpp>

#include <cmath>

namespace latko {
namespace {

void require_of(const std::string& key, bool condition, const std::string& why) {
  if (!condition) throw KeyError(key, why);
}

int steps_in(const std::string& key, const Scalars& values, const char* first_name) {
  constexpr double kMostStepsGiven = 100000;
  require_of(key,
             values.size() == 2 && values[0] >= 0 && std::isfinite(values[0]) && values[1] >= 0 &&
                 values[1] <= kMostStepsGiven && values[1] == std::floor(values[1]),
             detail::formatted("a smearing takes two numbers that are not negative: its {}, and a "
                               "whole number of steps up to {}",
                               first_name, kMostStepsGiven));
  return static_cast<int>(values[1]);
}

void check_staggered_hadrons(const HadronChoice& choice) {
  require_of(choice.smear_source.width > 0 ? "smear_source" : "smear_sink", !choice.smears(),
             "Gaussian smearing would mix the tastes of staggered quarks");
  for (const Meson& meson : choice.mesons) {
    require_of("mesons", meson.is_diagonal(),
               "a local staggered meson has the same gamma matrix at sink and source");
    require_of("mesons", choice.source == SourceKind::point || meson.pairs[0].sink == gamma5(),
               "of staggered mesons, a wall or z2 source gives only the pion; use a point source");
  }
}

}  // namespace

const std::map<std::string, SourceKind>& source_names() {
  static const std::map<std::string, SourceKind> names{
      {"point", SourceKind::point}, {"wall", SourceKind::wall}, {"z2", SourceKind::z2}};
  return names;
}

GaussianSmearing gaussian_smearing_from(const std::string& key, const Scalars& values) {
  const int steps = steps_in(key, values, "width");
  try {
    check_smearing({values[0], steps});
  } catch (const InputError& error) {
    throw KeyError(key, error.what());
  }
  return {values[0], steps};
}

StoutParameters link_smearing_from(const std::string& key, const Scalars& values) {
  const int steps = steps_in(key, values, "rho");
  // The fastest mode of spatial smearing is multiplied by 1 − 12 ρ.
  require_of(key, 6 * values[0] <= 1,
             "stout smearing in space is unstable for a rho over 1/6; rho comes before the steps");
  return {steps, values[0]};
}

void check_hadrons(const HadronChoice& choice, const Action& action, Group group) {
  const bool is_moving = std::any_of(choice.momenta.begin(), choice.momenta.end(),
                                     [](const Momentum& p) { return p != Momentum{}; });
  require_of("momenta", !is_moving || !choice.mesons.empty(),
             "a momentum applies to mesons, and none is named");
  require_of("momenta", !is_moving || choice.source == SourceKind::point,
             "a wall or z2 source makes only mesons at rest; use a point source for a momentum");
  require_of("smear_links", choice.smear_links.steps == 0 || choice.smears(),
             "smeared links serve the smearing of source or sink, and neither is asked for");
  if (action.is_staggered()) check_staggered_hadrons(choice);
  if (choice.baryons.empty()) return;
  const HopOptions hop = action.hop();
  require_of("baryons",
             !action.is_staggered() && hop.rep == Representation::fundamental && group == Group(3),
             "baryons need Wilson, clover or Mobius quarks of fundamental SU(3)");
  require_of("baryons", choice.source != SourceKind::z2,
             "a baryon averages to zero on a z2 source; use a point or a wall");
  require_of("baryons", hop.boundary[0] == 1.0 && hop.boundary[1] == 1.0 && hop.boundary[2] == 1.0,
             "baryons at rest need quarks that are periodic in space");
}

}  // namespace latko
