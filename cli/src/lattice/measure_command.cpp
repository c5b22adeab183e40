#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/io/detail/staged_file.hpp>
#include <latko/operators/gauge/gauge_loops.hpp>
#include <latko/operators/observables.hpp>
#include <latko/operators/stout.hpp>

#include "gauge_output.hpp"
#include "options/lattice_options.hpp"
#include "options/option_values.hpp"

namespace latko::cli {
namespace {

struct MeasureArguments {
  GaugeOptions gauge;
  StoutParameters stout;
  std::optional<double> flow_time;
  double flow_step = kUsualFlowStep;
  std::optional<std::string> out;
  std::string format = "hdf5";
  bool overwrite = false;
};

/// Refuses what can be known before the work is done.
void check_output(const std::string& out, const MeasureArguments& options,
                  const GaugeField& gauge) {
  const Communicator& world = gauge.geometry().communicator();
  world.agree([&] {
    if (const auto input = options.gauge.path()) detail::require_apart(out, *input, "gauge field");
  });
  check_gauge_format(options.format, gauge.colors());
  const detail::StagedFile trial(out, world, detail::Output::of_lattice(detail::FileKind::gauge));
}

/// The input's keys, and what has been done to its links. Other codes' records describe the links
/// as they were, so they are left out.
GaugeMetadata smeared_metadata(const GaugeMetadata& input, const MeasureArguments& options,
                               double step) {
  GaugeMetadata metadata{input.keys};
  const auto add = [&](const std::string& text) {
    std::string& history = metadata.keys[kSmearingKey];
    history += (history.empty() ? "" : "; ") + text;
  };
  if (options.stout.steps > 0)
    add(fmt::format("{} stout steps of rho {}", options.stout.steps, options.stout.rho));
  if (options.flow_time.value_or(0) > 0)
    add(fmt::format("Wilson flow to time {} in steps of {:g}", *options.flow_time, step));
  return metadata;
}

void write_output(const std::string& out, const MeasureArguments& options, const GaugeField& gauge,
                  const GaugeMetadata& metadata) {
  const Geometry& geometry = gauge.geometry();
  const detail::FileKind old = detail::kind_of_lattice_file(out);
  if (!options.overwrite &&
      on_first_rank(geometry.communicator(), old != detail::FileKind::nothing)) {
    const GaugeFile file{gauge, options.format, false, {}, StoredBoundary::periodic, metadata};
    detail::require(is_earlier_result(out, options.format, file, {geometry.ranks()}),
                    "'{}' already holds {}; name another file, or give --overwrite", out,
                    describe(old));
  }
  write_gauge(out, gauge, options.format, std::nullopt, metadata);
}

Report measure(const MeasureArguments& options, const Communicator& world) {
  GaugeOrigin origin;
  const GaugeField gauge = options.gauge.load(world, origin);
  if (options.out) check_output(*options.out, options, gauge);
  stout_smear(gauge, options.stout);
  const double step = wilson_flow(gauge, options.flow_time.value_or(0), options.flow_step);
  if (options.out)
    write_output(*options.out, options, gauge, smeared_metadata(origin.metadata, options, step));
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
  const auto options = std::make_shared<MeasureArguments>();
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
  auto* out = app.add_option("--out", options->out, "Write the field after any smearing or flow")
                  ->type_name("FILE");
  app.add_option("--format", options->format, "The format of --out")
      ->transform(one_of(gauge_formats()))
      ->needs(out)
      ->capture_default_str();
  app.add_flag("--overwrite", options->overwrite, "Replace --out even if it holds another field")
      ->needs(out);
  return [options](const Communicator& world) { return measure(*options, world); };
}

}  // namespace latko::cli
