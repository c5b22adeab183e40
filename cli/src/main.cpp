#include <cstdlib>
#include <iostream>
#include <map>
#include <variant>

#include <CLI/CLI.hpp>

#include <latko/core/config.hpp>
#include <latko/core/detail/report/text.hpp>
#include <latko/core/device/halo_path.hpp>
#include <latko/core/device/memory.hpp>
#include <latko/core/error.hpp>
#include <latko/core/runtime.hpp>

#include "command.hpp"
#include "job.hpp"
#include "options/option_values.hpp"
#include "watched_command.hpp"

namespace latko::cli {
namespace {

using AnyCommand = std::variant<Command, HostCommand>;

/// The options on the command line win over the environment.
void add_profile_options(CLI::App& app, ProfilerOptions& options) {
  options = ProfilerOptions::from_environment();
  // This program profiles its command itself, so the Runtime must not.
  unsetenv("LATKO_PROFILE");
  app.add_option_function<std::string>(
         "--profile", [&](const std::string& folder) { options.folder = folder; },
         "Show where the time goes, and write the profile's files there")
      ->type_name("DIR");
  app.add_option("--trace-region", options.trace_region, "Trace only the regions of this name")
      ->type_name("NAME");
  app.add_option("--trace-events", options.trace_events, "End the trace after this many events")
      ->check(CLI::Range(0, ProfilerOptions::kMostTraceEvents))
      ->capture_default_str();
}

void print_note(const std::string& note) { std::cerr << "note: " + detail::printable(note) + '\n'; }

void print(const Report& report, bool as_json) {
  for (const std::string& note : report.notes) print_note(note);
  const auto keep_going = Json::error_handler_t::replace;
  std::cout << (as_json ? report.json.dump(2, ' ', false, keep_going) + "\n" : report.text);
  if (!std::cout.flush()) throw Error("cannot write to standard output");
}

Report run_and_print(const Job& job, const AnyCommand& command, const ProfilerOptions& profiling,
                     bool as_json) {
  const auto* on_host = std::get_if<HostCommand>(&command);
  if (on_host != nullptr && profiling.folder.empty()) {
    Report report = run_watched(*on_host);
    if (job.is_first()) print(report, as_json);
    return report;
  }
  on_halo_note(print_note);
  const Runtime runtime(MPI_COMM_WORLD);
  const Command any = [&](const Communicator& world) {
    return on_host != nullptr ? (*on_host)() : std::get<Command>(command)(world);
  };
  Report report = run_watched(any, runtime.world(), profiling);
  runtime.world().agree([&] {
    if (job.is_first()) print(report, as_json);
  });
  return report;
}

int run(Job& job, int argc, char** argv) {
  CLI::App app("Lattice QCD and block-sparse matrices on Kokkos, for CPUs and GPUs.", "latko");
  app.set_version_flag("--version", kVersion);
  app.require_subcommand(0, 1);
  bool as_json = false;
  ProfilerOptions profiling;
  app.add_flag("--json", as_json, "Print one JSON object instead of a report");
  add_profile_options(app, profiling);
  app.fallthrough();

  std::map<const CLI::App*, AnyCommand> commands;
  const auto add = [&](const char* name, const char* help, auto define) {
    CLI::App* subcommand = app.add_subcommand(name, help);
    subcommand->ignore_case()->footer("Every command also takes --json and --profile DIR.");
    commands[subcommand] = define(*subcommand);
  };
  add("info", "Describe this build and this machine", define_info);
  add("inspect", "Check a gauge file and describe it", define_inspect);
  add("convert", "Write a gauge file in another format", define_convert);
  add("measure", "Measure a gauge field, after any smearing or flow", define_measure);
  add("links", "Build the HISQ links of a gauge field and describe them", define_links);
  add("solve", "Compute a quark propagator and its correlators", define_solve);
  add("hmc", "Generate gauge fields by HMC or RHMC", define_hmc);
  add("ensemble", "Measure an ensemble, and fit its masses and scales", define_ensemble);
  add("multiply", "Multiply two block-sparse matrices", define_multiply);
  add("density", "Compute the density matrix of a Hamiltonian", define_density);
  add("function", "Compute a function of a Hermitian matrix", define_function);
  add("bench", "Check and time kernels", define_bench);
  add("compare", "Judge benchmarks of machines, or show how two profiles differ", define_compare);
  add("sweep", "Run a program over a range of values, and plot its times", define_sweep);
  CLI::App* profile = app.add_subcommand("profile", "Profile any Kokkos program, unchanged");
  const ProfileCommand run_profiled = define_profile(*profile->ignore_case());

  try {
    parse_as_typed(app, argc, argv);
  } catch (const CLI::Success& request) {
    job.start_mpi();
    return job.is_first() ? app.exit(request) : kSuccess;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    throw InputError(detail::formatted("{}; see 'latko {}--help'", error.what(),
                                       chosen.empty() ? "" : chosen[0]->get_name() + " "));
  }
  detail::require(!app.get_subcommands().empty(), "no command was given; see 'latko --help'");

  const CLI::App* chosen = app.get_subcommands()[0];
  if (chosen == profile) {
    detail::require(app.count("--profile") == 0, "'latko profile' takes its folder from --out");
    const Report report = run_profiled(profiling, as_json);
    print(report, as_json);
    if (!report.error.empty()) std::cerr << "latko: " + report.error + "\n";
    return report.status;
  }
  job.start_mpi();
  profiling.title = "latko " + chosen->get_name();
  const Report report = run_and_print(job, commands.at(chosen), profiling, as_json);
  return report.status == kSuccess ? kSuccess : job.fail(report.status, report.error);
}

}  // namespace
}  // namespace latko::cli

int main(int argc, char** argv) {
  latko::cli::Job job;
  try {
    return latko::cli::run(job, argc, argv);
  } catch (const latko::InputError& error) {
    return job.fail(latko::cli::kBadInput, error.what());
  } catch (const latko::ConvergenceError& error) {
    return job.fail(latko::cli::kNotConverged, error.what());
  } catch (const std::bad_alloc&) {
    return job.fail(latko::cli::kBadInput, latko::detail::kOutOfMemory);
  } catch (const std::exception& error) {
    return job.fail(latko::cli::kFailure, error.what());
  }
}
