#include <iostream>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/core/detail/report/text.hpp>
#include <latko/core/profile.hpp>
#include <latko/ensemble/ensemble.hpp>
#include <latko/io/detail/file_kind.hpp>

#include "options/lattice_options.hpp"
#include "stop_signals.hpp"
#include "summary_report.hpp"

namespace latko::cli {
namespace {

void add_failures(Report& report, const std::vector<EnsembleFailure>& failures) {
  constexpr std::size_t kMostNamed = 5;
  report.json["failures"] = Json::array();
  std::vector<std::string> names;
  for (const EnsembleFailure& failure : failures) {
    report.json["failures"].push_back(
        {{"configuration", failure.configuration}, {"why", failure.why}});
    if (report.status != kBadInput)
      report.status = failure.is_unconverged ? kNotConverged : kBadInput;
    if (names.empty() || names.back() != failure.configuration)
      names.push_back(failure.configuration);
  }
  if (names.empty()) return;
  const std::size_t count = names.size();
  names.resize(std::min(count, kMostNamed));
  report.error =
      detail::printable(fmt::format("{} configuration(s) were left out: {}{}", count,
                                    fmt::join(names, ", "), count > kMostNamed ? ", ..." : ""));
}

Report measure_ensemble(const std::string& path, EnsembleOptions options,
                        const Communicator& world) {
  const EnsembleSettings settings = read_ensemble_file(path, world);
  world.agree([&] {
    for (const std::string& output : {settings.output, settings.report})
      detail::require_apart(output, path, "ensemble file");
  });
  catch_stop_signals();

  const auto print = [&](const std::string& text) {
    if (world.rank() == 0) std::cerr << detail::printable(text) + "\n";
  };
  std::vector<std::string> notes;
  options.proceed = [] { return !is_stop_requested(); };
  options.on_note = [&](const std::string& text) { print("note: " + notes.emplace_back(text)); };
  options.on_configuration = [&](const EnsembleProgress& progress) {
    print(fmt::format("configuration {} of {}  {}  {} left", progress.done, progress.total,
                      progress.configuration, as_duration(progress.seconds_left)));
  };
  const Stopwatch watch;
  const EnsembleResult result = run_ensemble(settings, world, options);
  if (result.was_stopped) options.on_note("stopped by a signal; run it again to go on");

  Report report;
  report.json = {{"configurations", result.configurations},
                 {"measured", result.measured},
                 {"stopped", result.was_stopped},
                 {"output", settings.output},
                 {"report", settings.report},
                 {"notes", notes}};
  report.text = fmt::format("{} configuration(s), {} of them measured in this run of {}\n",
                            result.configurations, result.measured, as_duration(watch.seconds()));
  add_summaries(report, result.summaries);
  report.text += fmt::format("\nresults  {}\nplots    {}\n", detail::printable(settings.output),
                             detail::printable(settings.report));
  add_failures(report, result.failures);
  return report;
}

}  // namespace

Command define_ensemble(CLI::App& app) {
  const auto path = std::make_shared<std::string>();
  const auto options = std::make_shared<EnsembleOptions>();
  app.add_option("FILE", *path, "The ensemble file, in TOML")->required();
  app.add_flag("--overwrite", options->overwrite, "Start again, and drop all earlier results");
  app.add_option("--groups", options->groups,
                 "Share the configurations among so many groups of ranks")
      ->check(CLI::Range(1, 1 << 24))
      ->capture_default_str();
  add_geometry_options(app, options->geometry);
  return [path, options](const Communicator& world) {
    return measure_ensemble(*path, *options, world);
  };
}

}  // namespace latko::cli
