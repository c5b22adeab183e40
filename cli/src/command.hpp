#pragma once

#include <functional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include <latko/core/communicator.hpp>
#include <latko/core/profiler/profiler_options.hpp>

namespace CLI {
class App;
}

namespace latko::cli {

using Json = nlohmann::ordered_json;

/// `latko profile` passes its program's on, whatever that is.
enum ExitStatus : int {
  kSuccess = 0,
  kFailure = 1,
  kBadInput = 2,
  kNotConverged = 3,
  kKernelFlagged = 4
};

/// What a command found, for people and for scripts.
struct Report {
  std::string text;
  Json json = Json::object();
  ExitStatus status = kSuccess;
  std::vector<std::string> notes;  ///< for standard error
  std::string error;               ///< why the status is not success
};

/// Runs on every rank, once the command line has been parsed.
using Command = std::function<Report(const Communicator&)>;

/// Needs neither Kokkos nor a GPU.
using HostCommand = std::function<Report()>;

/// Runs without MPI, with the options that shape a trace.
using ProfileCommand = std::function<Report(const ProfilerOptions&, bool as_json)>;

// Each adds its options to its subcommand, and returns what to run.
Command define_info(CLI::App& app);
Command define_inspect(CLI::App& app);
Command define_convert(CLI::App& app);
Command define_measure(CLI::App& app);
Command define_links(CLI::App& app);
Command define_solve(CLI::App& app);
Command define_hmc(CLI::App& app);
Command define_ensemble(CLI::App& app);
Command define_multiply(CLI::App& app);
Command define_density(CLI::App& app);
Command define_function(CLI::App& app);
Command define_bench(CLI::App& app);
HostCommand define_compare(CLI::App& app);
HostCommand define_sweep(CLI::App& app);
ProfileCommand define_profile(CLI::App& app);

}  // namespace latko::cli
