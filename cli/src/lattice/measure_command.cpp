#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/io/detail/staged_file.hpp>
#include <latko/operators/gauge/wilson_loops.hpp>
#include <latko/operators/stout.hpp>

#include "gauge_output.hpp"
#include "measure_report.hpp"
#include "options/lattice_options.hpp"
#include "options/option_values.hpp"

namespace latko::cli {
namespace {

struct MeasureArguments {
  GaugeOptions gauge;
  StoutParameters stout;
  bool is_stout_spatial = false;
  bool by_slice = false;
  bool flows = false;
  FlowOptions flow;
  bool fixes = false;
  GaugeFixing fixing;
  std::vector<int> loops;  // empty, or R and T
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

std::string describe_stout(const MeasureArguments& options) {
  return fmt::format("{} {}stout steps of rho {}", options.stout.steps,
                     options.is_stout_spatial ? "spatial " : "", options.stout.rho);
}

/// The input's keys, and what has been done to its links.
GaugeMetadata changed_metadata(const GaugeMetadata& input, const MeasureArguments& options,
                               double step) {
  GaugeMetadata metadata{input.keys};
  const auto add = [&](const std::string& text) { metadata = metadata.after(text); };
  if (options.stout.steps > 0) add(describe_stout(options));
  const FlowOptions& flow = options.flow;
  if (flow.time > 0) {
    add(fmt::format("Wilson flow to time {} in {}", flow.time,
                    flow.tolerance > 0 ? fmt::format("steps of tolerance {}", flow.tolerance)
                                       : fmt::format("steps of {:g}", step)));
  }
  if (options.fixes) {
    add(fmt::format("{} gauge to theta {}", name_of(options.fixing.condition),
                    options.fixing.tolerance));
  }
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
  const std::vector<int>& loops = options.loops;
  detail::require(loops.empty() || loops.size() == 2, "--wilson-loops takes two numbers, as R,T");
  check_stout(options.stout);
  check_flow(options.flow);
  check_gauge_fixing(options.fixing);
  GaugeOrigin origin;
  const GaugeField gauge = options.gauge.load(world, origin);
  if (!loops.empty()) check_wilson_loops(gauge, loops[0], loops[1]);
  if (options.out) check_output(*options.out, options, gauge);

  (options.is_stout_spatial ? stout_smear_in_space : stout_smear)(gauge, options.stout);
  const FlowHistory history = flow_history(gauge, options.flow);
  const GaugeFixResult fixed = options.fixes ? fix_gauge(gauge, options.fixing) : GaugeFixResult{};
  if (options.out) {
    write_output(*options.out, options, gauge,
                 changed_metadata(origin.metadata, options, history.step));
  }

  Report report;
  report_observables(report, gauge, options.by_slice || gauge.is_open());
  if (options.stout.steps > 0) {
    report.json["stout"] = {{"steps", options.stout.steps}, {"rho", options.stout.rho}};
    if (options.is_stout_spatial) report.json["stout"]["spatial"] = true;
    report.text.insert(0, "after " + describe_stout(options) + "\n");
  }
  if (options.flows) report_flow(report, options.flow, history);
  if (options.fixes) report_gauge_fixing(report, options.fixing.condition, fixed);
  if (!loops.empty()) report_wilson_loops(report, wilson_loops(gauge, loops[0], loops[1]));
  origin.add_to(report);
  return report;
}

void add_flow_options(CLI::App& app, MeasureArguments& options) {
  auto* time = app.add_option("--flow-time", options.flow.time, "Wilson flow up to this time")
                   ->each([&options](const std::string&) { options.flows = true; });
  app.add_option("--flow-step", options.flow.step, "Its longest step, or its first adaptive one")
      ->needs(time)
      ->capture_default_str();
  app.add_option("--flow-every", options.flow.every,
                 "The time between its measurements (default: the whole time)")
      ->needs(time);
  app.add_option("--flow-tolerance", options.flow.tolerance,
                 "Adapt its steps, to keep each one's error in a link under this")
      ->needs(time);
}

void add_fixing_options(CLI::App& app, MeasureArguments& options) {
  const auto choose = [&options](const std::string& name) {
    options.fixes = true;
    options.fixing.condition = name == "landau" ? GaugeCondition::landau : GaugeCondition::coulomb;
  };
  auto* fix = app.add_option_function<std::string>("--fix", choose, "Fix the gauge, after any flow")
                  ->transform(one_of({"coulomb", "landau"}));
  app.add_option("--fix-tolerance", options.fixing.tolerance, "The theta at which it stops")
      ->needs(fix)
      ->capture_default_str();
  app.add_option("--fix-max-iterations", options.fixing.max_iterations, "Its most sweeps")
      ->needs(fix)
      ->capture_default_str();
  app.add_option("--fix-overrelaxation", options.fixing.overrelaxation,
                 "From 1 to under 2; large lattices gain from more")
      ->needs(fix)
      ->capture_default_str();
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
  app.add_flag("--stout-spatial", options->is_stout_spatial, "Smear only within each time slice")
      ->needs(steps);
  app.add_flag("--slices", options->by_slice,
               "Also give E and the charge on each time slice, as for open boundaries");
  add_flow_options(app, *options);
  add_fixing_options(app, *options);
  app.add_option("--wilson-loops", options->loops,
                 "R,T: measure the loops of up to R links in space and T in time")
      ->type_name("INT,INT")
      ->delimiter(',')
      ->allow_extra_args(false);
  auto* out = app.add_option("--out", options->out,
                             "Write the field after any smearing, flow or gauge fixing")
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
