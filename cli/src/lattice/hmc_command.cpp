#include <iostream>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/core/detail/report/text.hpp>
#include <latko/hmc/run.hpp>
#include <latko/hmc/run_file.hpp>
#include <latko/io/detail/staged_file.hpp>

#include "hmc_plot.hpp"
#include "options/lattice_options.hpp"
#include "progress_line.hpp"
#include "stop_signals.hpp"
#include "summary_report.hpp"

namespace latko::cli {
namespace {

struct HmcArguments {
  std::string path;
  std::optional<std::string> plot;
  bool resume = false;
  bool overwrite = false;
  bool every_force = false;
  bool check_reversibility = false;
  std::optional<int> trajectories;
  GeometryOptions geometry;
};

/// A line on standard error for each trajectory and note, and on a terminal one for the current
/// step.
class Log {
 public:
  Log(const RunSettings& settings, const Communicator& world)
      : settings_(settings), is_first_rank_(world.rank() == 0), line_(world) {}

  void step(int done) {
    if (line_.is_due())
      line_.show(fmt::format("{} {}{}", settings_.heat_bath ? "sweep" : "step", done + 1, left_));
  }

  void trajectory(const Trajectory& trajectory) {
    const double each = watch_.seconds() / ++made_;
    left_ =
        fmt::format("  {} left", as_duration(each * (settings_.trajectories - trajectory.number)));
    const char* verdict = trajectory.accepted ? "accepted" : "rejected";
    const std::string outcome = trajectory.is_heat_bath()
                                    ? (trajectory.is_warm_up ? "warm-up  " : "heat bath")
                                    : fmt::format("dH {:+.3e}  {}", trajectory.dh,
                                                  trajectory.is_warm_up ? "warm-up " : verdict);
    print(fmt::format("trajectory {} of {}  {}  plaquette {:.8f}{}", trajectory.number,
                      settings_.trajectories, outcome, trajectory.plaquette, left_));
    if (trajectory.reversal) {
      print(fmt::format("  integrated back: links off by {:.2e}  ddH {:+.2e}",
                        trajectory.reversal->link_deviation, trajectory.reversal->ddh));
    }
  }

  void note(const std::string& text) {
    notes.push_back(text);
    print("note: " + detail::printable(text));
  }

  std::vector<std::string> notes;

 private:
  void print(const std::string& text) {
    line_.show({});
    if (is_first_rank_) std::cerr << text + "\n";
  }

  const RunSettings& settings_;
  bool is_first_rank_;
  ProgressLine line_;
  Stopwatch watch_;
  int made_ = 0;
  std::string left_;
};

void add_estimate(Report& report, const char* key, const char* name, const Estimate& estimate) {
  report.json[key] = {{"mean", estimate.mean},
                      {"error", estimate.error},
                      {"autocorrelation_time", estimate.autocorrelation_time}};
  if (std::isnan(estimate.error)) return;
  report.text += fmt::format("{:12}{:.7g} +- {:.2g}, autocorrelation time {:.1f}\n", name,
                             estimate.mean, estimate.error, estimate.autocorrelation_time);
}

void add_reversals(Report& report, const std::vector<Trajectory>& history) {
  Json checks = Json::array();
  Reversal worst{0, 0};
  for (const Trajectory& entry : history) {
    if (!entry.reversal) continue;
    const auto [deviation, ddh] = *entry.reversal;
    checks.push_back({{"trajectory", entry.number}, {"link_deviation", deviation}, {"ddh", ddh}});
    worst = {std::max(worst.link_deviation, deviation),
             std::isnan(ddh) ? HUGE_VAL : std::max(worst.ddh, std::abs(ddh))};
  }
  report.json["reversibility"] = checks;
  if (checks.empty()) return;
  report.text += fmt::format(
      "reversed    {} trajectories: links off by up to {:.2e}, and |ddH| up to {:.2e}\n",
      checks.size(), worst.link_deviation, worst.ddh);
}

/// A row for each term, or for each of its factors.
void add_terms(Report& report, const std::vector<Term>& terms, double seconds) {
  std::vector<Term> rows;
  for (const Term& term : terms) {
    if (term.factors.empty()) rows.push_back(term);
    rows.insert(rows.end(), term.factors.begin(), term.factors.end());
  }
  report.json["terms"] = Json::array();
  if (rows.empty()) return;
  std::size_t width = 0;
  for (const Term& row : rows) width = std::max(width, row.name.size());
  report.text += fmt::format(
      "\n{:{}}    seconds  share  substeps   forces  force size  largest force   iterations\n",
      "term", width);
  for (const Term& row : rows) {
    const double size = row.force_sizes > 0 ? row.force_size_sum / row.force_sizes : 0;
    report.json["terms"].push_back({{"name", row.name},
                                    {"seconds", row.seconds},
                                    {"substeps", row.substeps},
                                    {"forces", row.forces},
                                    {"force_size", size},
                                    {"largest_force", row.largest_force},
                                    {"iterations", row.iterations}});
    report.text += fmt::format("{:{}}{:11.3f}{:6.0f}%{:10}{:9}{:12.4g}{:15.4g}{:13}\n", row.name,
                               width, row.seconds, 100 * row.seconds / seconds, row.substeps,
                               row.forces, size, row.largest_force, row.iterations);
  }
}

Report report_of(const RunSettings& settings, const RunResult& result, double seconds) {
  const auto made = static_cast<int>(result.history.size());
  Report report;
  report.json["metadata"] = result.metadata.keys;
  report.json["start"] = settings.start;
  report.json["seed"] = settings.seed;
  for (const auto& [key, value] : result.metadata.keys)
    report.text += fmt::format("{} = {}\n", key, detail::printable(value));
  report.text += fmt::format(
      "\n{} {} field: {} trajectories, {} of them in this run of {}; the last {} are "
      "averaged\n\n",
      to_text(settings.size), result.kind.name(), made, made - result.resumed_at,
      as_duration(seconds), result.averaged);
  report.json["averaged"] = result.averaged;
  add_estimate(report, "plaquette", "plaquette", result.plaquette);
  add_estimate(report, "exp_minus_dh", "exp(-dH)", result.exp_minus_dh);
  report.json["acceptance"] = result.acceptance;
  if (result.averaged > 0 && !std::isnan(result.acceptance))
    report.text += fmt::format("acceptance  {:.1f}%\n", 100 * result.acceptance);
  report.json["stopped"] = result.was_stopped;
  add_reversals(report, result.history);
  add_terms(report, result.terms, seconds);
  report.json["history"] = Json::array();
  for (const Trajectory& entry : result.history)
    report.json["history"].push_back(
        {{"trajectory", entry.number},
         {"dh", entry.dh},
         {"plaquette", entry.plaquette},
         {"accepted", entry.is_heat_bath() ? Json() : Json(entry.accepted)},
         {"warmup", entry.is_warm_up},
         {"steps", entry.is_heat_bath() ? Json() : Json(entry.steps)}});
  for (const Stage& stage : result.stages)
    report.json["stages"].push_back({{"first", stage.first}, {"algorithm", stage.algorithm}});
  add_summaries(report, result.summaries);
  report.error = result.why_stuck;
  if (report.error.empty() && result.unconverged_measurements > 0)
    report.error = fmt::format("{} measurement(s) missed their tolerance, and were left out",
                               result.unconverged_measurements);
  if (!report.error.empty()) report.status = kNotConverged;
  return report;
}

detail::StagedFile staged_plot(const std::string& path, const Communicator& world) {
  return {path, world, detail::Output{detail::FileKind::unknown}};
}

/// Throws now what writing would throw after the run. That includes files yet to be made.
void check_plot(const std::string& path, const std::string& run_file, const RunSettings& settings,
                const Communicator& world) {
  detail::require(!path.empty(), "--plot needs the name of a file");
  world.agree([&] {
    detail::require_apart(path, run_file, "run file");
    if (!settings.checkpoint.empty())
      detail::require_apart(path, settings.checkpoint, "checkpoint");
    if (!settings.results.empty()) detail::require_apart(path, settings.results, "file of results");
    if (!starts_afresh(settings)) detail::require_apart(path, settings.start, "start");
    const std::string ending = detail::resolved(path).extension();
    if (!settings.save.empty() && ending.size() > 1 &&
        ending.find_first_not_of("0123456789", 1) == std::string::npos)
      detail::require_apart(path, settings.save + ending, "configuration");
  });
  staged_plot(path, world);
}

void write_plot(Report& report, const std::string& path, const RunResult& result,
                const Communicator& world) {
  try {
    staged_plot(path, world).commit(history_page(result));
  } catch (const InputError& error) {
    // The report may be all that is left of the run.
    if (report.status == kSuccess) report.status = kBadInput;
    report.error += (report.error.empty() ? "" : "; ") + std::string(error.what());
  }
}

Report run(const HmcArguments& options, const Communicator& world) {
  RunSettings settings = read_run_file(options.path, world);
  settings.trajectories = options.trajectories.value_or(settings.trajectories);
  settings.md.measures_every_force = options.every_force;
  if (options.check_reversibility) settings.reversibility_every = 1;
  detail::require(settings.trajectories > 0,
                  "give the number of trajectories in the table [run], or with --trajectories");
  world.agree([&] {
    if (!settings.checkpoint.empty())
      detail::require_apart(settings.checkpoint, options.path, "run file");
    if (!settings.results.empty())
      detail::require_apart(settings.results, options.path, "run file");
  });
  if (options.plot) check_plot(*options.plot, options.path, settings, world);
  catch_stop_signals();

  Log log(settings, world);
  RunOptions how{OldCheckpoint::refuse, options.geometry};
  if (options.resume) how.old_checkpoint = OldCheckpoint::resume;
  if (options.overwrite) how.old_checkpoint = OldCheckpoint::overwrite;
  how.callbacks.proceed = [&](int step) {
    log.step(step);
    return !is_stop_requested();
  };
  how.callbacks.on_note = [&](const std::string& text) { log.note(text); };
  how.on_trajectory = [&](const Trajectory& trajectory) { log.trajectory(trajectory); };
  const Stopwatch watch;
  const RunResult result = run_hmc(settings, world, how);
  if (result.was_stopped) {
    log.note(fmt::format("stopped by a signal after trajectory {}; {}", result.history.size(),
                         settings.checkpoint.empty() ? "the run file names no checkpoint"
                                                     : "continue with --resume"));
  }
  Report report = report_of(settings, result, watch.seconds());
  report.json["notes"] = log.notes;
  if (options.plot) write_plot(report, *options.plot, result, world);
  return report;
}

}  // namespace

Command define_hmc(CLI::App& app) {
  const auto options = std::make_shared<HmcArguments>();
  app.add_option("RUN", options->path, "The run file, in TOML")->required();
  auto* resume =
      app.add_flag("--resume", options->resume, "Continue from the checkpoint, if there is one");
  app.add_flag("--overwrite", options->overwrite,
               "Start again: replace the checkpoint, and remove the configurations")
      ->excludes(resume);
  app.add_option("--trajectories", options->trajectories,
                 "The total to reach (default: the run file's)")
      ->check(CLI::Range(1, 100000000));
  app.add_option(
      "--plot", options->plot,
      "Write the history of the plaquette, of dH and of the measurements to this HTML file");
  app.add_flag("--every-force", options->every_force,
               "Take the size of every force, and not just of each trajectory's first");
  app.add_flag("--check-reversibility", options->check_reversibility,
               "Also integrate each trajectory back, and report what is left");
  add_geometry_options(app, options->geometry);
  return [options](const Communicator& world) { return run(*options, world); };
}

}  // namespace latko::cli
