#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/operators/gauge/gauge_loops.hpp>
#include <latko/operators/observables.hpp>
#include <latko/operators/stout.hpp>

#include "options/lattice_options.hpp"

namespace latko::cli {
namespace {

struct Options {
  GaugeOptions gauge;
  StoutParameters stout;
  std::optional<double> flow_time;
  double flow_step = kUsualFlowStep;
};

Report measure(const Options& options, const Communicator& world) {
  GaugeOrigin origin;
  const GaugeField gauge = options.gauge.load(world, origin);
  stout_smear(gauge, options.stout);
  const double step = wilson_flow(gauge, options.flow_time.value_or(0), options.flow_step);
  const Loops loops = GaugeLoops(gauge.geometry()).means(gauge, {1, 1});
  const std::complex<double> polyakov = polyakov_loop(gauge);
  const FieldStrengthSums sums = field_strength_sums(gauge);

  Report report;
  report.json = {{"plaquette", loops.plaquette},
                 {"rectangle", loops.rectangle},
                 {"polyakov", {polyakov.real(), polyakov.imag()}},
                 {"topological_charge", sums.topological_charge}};
  report.text = fmt::format(
      "plaquette           {:.15f}\nrectangle           {:.15f}\nPolyakov loop       {:.15f} "
      "{:+.15f} i\ntopological charge  {:.15f}\n",
      loops.plaquette, loops.rectangle, polyakov.real(), polyakov.imag(), sums.topological_charge);
  if (options.stout.steps > 0) {
    report.json["stout"] = {{"steps", options.stout.steps}, {"rho", options.stout.rho}};
    report.text.insert(
        0, fmt::format("after {} stout steps of rho {}\n", options.stout.steps, options.stout.rho));
  }
  if (options.flow_time) {
    report.json["flow_time"] = *options.flow_time;
    report.text += fmt::format("flow time           {}\n", *options.flow_time);
    const double t2e = *options.flow_time * *options.flow_time * sums.energy_density;
    report.json["t2E"] = t2e;
    report.json["flow_step"] = step;
    if (2 * step < std::min(options.flow_step, *options.flow_time))
      report.notes.push_back(fmt::format("so long a flow step is unstable, so it is {:g}", step));
    report.text += fmt::format("t^2 E               {:.15f}\n", t2e);
  }
  origin.add_to(report);
  return report;
}

}  // namespace

Command define_measure(CLI::App& app) {
  const auto options = std::make_shared<Options>();
  options->gauge.add_to(app);
  auto* steps = app.add_option("--stout-steps", options->stout.steps,
                               "Steps of stout smearing, before any flow");
  app.add_option("--stout-rho", options->stout.rho, "The weight of each staple")
      ->needs(steps)
      ->capture_default_str();
  auto* time = app.add_option("--flow-time", options->flow_time, "Wilson flow up to this time");
  app.add_option("--flow-step", options->flow_step, "Its longest step")
      ->needs(time)
      ->capture_default_str();
  return [options](const Communicator& world) { return measure(*options, world); };
}

}  // namespace latko::cli
