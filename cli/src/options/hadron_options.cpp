#include "hadron_options.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

namespace latko::cli {

void HadronOptions::add_to(CLI::App& app) {
  app.add_option("--mesons", mesons_, "Such as pion,rho,gtg5:g5, or all for the 16 gamma matrices")
      ->delimiter(',')
      ->type_name("NAMES");
  app.add_option("--momentum", momentum_, "Of the mesons, in units of 2 pi / L")
      ->delimiter(',')
      ->expected(3)
      ->type_name("NX,NY,NZ");
  app.add_option("--baryons", baryons_, "nucleon, delta or both")
      ->delimiter(',')
      ->type_name("NAMES");
  const auto add_smearing = [&](const char* key, const char* values, const char* help) {
    app.add_option_function<Scalars>(
           spelled(key, Spelling::options),
           [this, key](const Scalars& given) { smearings_[key] = given; }, help)
        ->delimiter(',')
        ->type_name(values);
  };
  add_smearing("smear_source", "WIDTH,STEPS", "Gaussian smearing of the source");
  add_smearing("smear_sink", "WIDTH,STEPS", "The same at the sink, for the correlators alone");
  add_smearing("smear_links", "RHO,STEPS", "Stout smearing in space of the links that those use");
}

HadronChoice HadronOptions::checked(const Action& action, const SourceOptions& sources) const try {
  HadronChoice choice{sources.diluted().value_or(SourceKind::point), mesons_named(mesons_)};
  if (!momentum_.empty()) choice.momenta = {{momentum_[0], momentum_[1], momentum_[2]}};
  choice.baryons = baryons_named(baryons_);
  for (const auto& [key, values] : smearings_) {
    if (key == "smear_source") choice.smear_source = gaussian_smearing_from(key, values);
    if (key == "smear_sink") choice.smear_sink = gaussian_smearing_from(key, values);
    if (key == "smear_links") choice.smear_links = link_smearing_from(key, values);
  }
  detail::require(
      sources.kind != "noise" || (mesons_.empty() && baryons_.empty() && !choice.smears()),
      "noise on all sites gives the condensate, and no hadrons; for those use "
      "--source z2");
  check_hadrons(choice, action);
  return choice;
} catch (const KeyError& error) {
  const std::string key = error.key == "momenta" ? "momentum" : error.key;
  throw InputError(spelled(key, Spelling::options) + ": " + error.what());
}

std::string describe_source_smearing(const HadronChoice& choice) {
  const GaussianSmearing& smearing = choice.smear_source;
  if (smearing.width == 0) return "";
  const StoutParameters& links = choice.smear_links;
  return fmt::format(", smeared to width {} in {} steps", smearing.width, smearing.steps) +
         (links.steps == 0
              ? ""
              : fmt::format(" on links after {} stout steps of rho {}", links.steps, links.rho));
}

}  // namespace latko::cli
