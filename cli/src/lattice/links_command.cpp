#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/io/plaquette.hpp>
#include <latko/operators/hisq_links.hpp>

#include "options/lattice_options.hpp"

namespace latko::cli {
namespace {

struct LinksArguments {
  GaugeOptions gauge;
  double naik_epsilon = 0;
};

void add_field(Report& report, const char* name, const Field<double>& links, int span) {
  const double norm = mean_link_norm(links);
  const double mean_plaquette = plaquette(links, span);
  report.json[name] = {{"norm", norm}, {"plaquette", mean_plaquette}};
  report.text += fmt::format("{:12}{:23.15e}{:23.15e}\n", name, norm, mean_plaquette);
}

Report run(const LinksArguments& options, const Communicator& world) {
  GaugeOrigin origin;
  const GaugeField gauge = options.gauge.load(world, origin);
  const HisqLinks links(gauge, options.naik_epsilon);
  Report report;
  report.text = fmt::format("HISQ links, Naik epsilon {}\n\n{:12}{:>23}{:>23}\n",
                            options.naik_epsilon, "", "norm", "plaquette");
  add_field(report, "level1", links.level1(), 1);
  add_field(report, "unitarized", links.unitarized(), 1);
  add_field(report, "fat", links.fat(), 1);
  add_field(report, "long", links.long_links(), 3);
  const std::int64_t fallbacks = links.svd_fallbacks();
  report.json["naik_epsilon"] = options.naik_epsilon;
  report.json["svd_fallbacks"] = fallbacks;
  report.text += fmt::format("\n{} of {} links needed the SVD\n", fallbacks,
                             kDimensions * gauge.geometry().volume());
  origin.add_to(report);
  return report;
}

}  // namespace

Command define_links(CLI::App& app) {
  const auto options = std::make_shared<LinksArguments>();
  options->gauge.add_to(app);
  app.add_option("--naik-epsilon", options->naik_epsilon, "The correction to the Naik term")
      ->capture_default_str();
  return [options](const Communicator& world) { return run(*options, world); };
}

}  // namespace latko::cli
