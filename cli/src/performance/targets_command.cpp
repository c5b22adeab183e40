// Measures each speed target in a process of its own, and sets it beside its must and its aim.

#include <unistd.h>

#include <fstream>
#include <iostream>
#include <iterator>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include <latko/core/detail/report/paths.hpp>
#include <latko/core/detail/report/svg_plot.hpp>
#include <latko/core/detail/report/text.hpp>
#include <latko/core/error.hpp>

#include "child_process.hpp"
#include "target_rows.hpp"

namespace latko::cli {
namespace {

namespace fs = std::filesystem;
using detail::concat;
using detail::require;

struct Options {
  std::vector<std::string> words;
  std::string out;
  std::string launcher = "mpirun -n";
};

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

class ChildRuns : public TargetRuns {
 public:
  explicit ChildRuns(const Options& options) : options_(options) {}

  const Json& json(const TargetRun& run) override {
    std::vector<std::string> words = words_of(run.arguments + " --json");
    const std::string command = fmt::format(
        "{}{}latko {}", run.threads > 0 ? concat("OMP_NUM_THREADS=", run.threads, " ") : "",
        run.ranks > 1 ? concat(options_.launcher, " ", run.ranks, " ") : "", fmt::join(words, " "));
    note(command);
    if (const auto known = outputs_.find(command); known != outputs_.end()) {
      if (known->second.is_null()) throw Error(concat("'", command, "' has failed"));
      return known->second;
    }
    outputs_[command] = nullptr;
    words.insert(words.begin(), program_);
    if (run.ranks > 1) {
      const auto launcher = words_of(concat(options_.launcher, " ", run.ranks));
      words.insert(words.begin(), launcher.begin(), launcher.end());
    }
    return outputs_[command] = Json::parse(output_of(words, run.threads, command));
  }

  const std::optional<std::string>& beside_dbcsr() override {
    const fs::path program = program_.parent_path() / "latko_beside_dbcsr";
    note("OMP_NUM_THREADS=1 latko_beside_dbcsr");
    if (!dbcsr_ && fs::exists(program)) {
      // Either variable can hold OpenBLAS back.
      dbcsr_ = output_of({"env", "-u", "OPENBLAS_CORETYPE", "-u", "OPENBLAS_L2_SIZE", program}, 1,
                         program);
    }
    return dbcsr_;
  }

  /// Those that were asked for since the last call.
  std::vector<std::string> take_commands() { return std::exchange(commands_, {}); }

  Json system() const {
    for (const auto& [command, output] : outputs_) {
      if (output.contains("system") && output["system"]["ranks"] == 1) return output["system"];
    }
    return nullptr;
  }

 private:
  void note(const std::string& command) {
    if (std::count(commands_.begin(), commands_.end(), command) == 0) commands_.push_back(command);
  }

  std::string output_of(const std::vector<std::string>& words, int threads,
                        const std::string& command) {
    if (isatty(STDERR_FILENO) != 0) std::cerr << command << '\n';
    const std::string stem = fs::path(options_.out) / concat("run-", ++count_);
    ChildProcess child{words, {}, stem + ".out", stem + ".err"};
    if (threads > 0) child.variables["OMP_NUM_THREADS"] = concat(threads);
    if (const int status = run_child(child); status != 0)
      throw Error(concat("'", command, "' ended with status ", status, "; see '", stem, ".err'"));
    std::ifstream file(child.out);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  const Options& options_;
  fs::path program_ = fs::read_symlink("/proc/self/exe");
  std::map<std::string, Json> outputs_;
  std::optional<std::string> dbcsr_;
  std::vector<std::string> commands_;
  int count_ = 0;
};

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

std::string text_of(const Json& number) {
  if (number.is_null()) return "";
  const double value = number;
  return value >= 1000 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

/// A failure goes into the report, as the other rows are still worth having.
std::optional<double> figure_of(const TargetRow& row, ChildRuns& runs, Report& report) {
  try {
    return row.measure(runs);
  } catch (const Error& error) {
    if (report.status != kFailure) report.error = error.what();
    report.status = kFailure;
    return std::nullopt;
  }
}

Json measured(const TargetRow& row, ChildRuns& runs, Report& report) {
  const std::optional<double> figure = figure_of(row, runs, report);
  Json entry{{"name", row.name}, {"unit", row.unit},        {"figure", or_null(figure)},
             {"must", row.must}, {"aim", or_null(row.aim)}, {"peer", or_null(row.peer)},
             {"ratio", nullptr}, {"met", nullptr},          {"commands", runs.take_commands()}};
  if (!figure) return entry;
  if (*figure > 0) entry["ratio"] = row.is_rate ? *figure / row.must : row.must / *figure;
  entry["met"] = row.is_rate ? *figure >= row.must : *figure <= row.must;
  return entry;
}

std::string table_of(const Json& entries) {
  std::vector<std::vector<std::string>> table{
      {"", "", "figure", "must", "aim", "peer", "ratio", ""}};
  for (const Json& entry : entries) {
    table.push_back({entry["name"], entry["unit"]});
    for (const char* key : {"figure", "must", "aim", "peer", "ratio"})
      table.back().push_back(text_of(entry[key]));
    table.back().emplace_back(entry["met"].is_null() ? "not run"
                              : entry["met"] == true ? ""
                                                     : "MISSED");
  }
  return detail::aligned(table, 2);
}

/// Bars end at this speed, so that those near their peer's stay readable.
std::string plot_of(const Json& entries) {
  constexpr double kLongestBar = 4;
  detail::BarPlot plot{"Speed, as a multiple of the peer's", {"the peer's", "beyond it"}};
  for (const Json& entry : entries) {
    if (entry["peer"].is_null() || entry["ratio"].is_null()) continue;
    const double over = entry["figure"].get<double>() / entry["peer"].get<double>();
    const double speed = entry["unit"] == "GFLOP/s" ? over : 1 / over;
    plot.bars.push_back({entry["name"],
                         {std::min(speed, 1.0), std::clamp(speed, 1.0, kLongestBar) - 1},
                         fmt::format("{:.2f}", speed)});
  }
  return detail::to_svg(plot);
}

Report check_targets(const Options& options) {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  require(ranks == 1, "this command starts its own jobs: run it without mpirun");
  std::vector<TargetRow> rows;
  for (TargetRow& row : target_rows()) {
    const auto is_named = [&](const std::string& word) {
      return row.name.find(word) != std::string::npos;
    };
    if (options.words.empty() || std::any_of(options.words.begin(), options.words.end(), is_named))
      rows.push_back(std::move(row));
  }
  if (rows.empty())
    throw InputError(concat("no target of this back end has '", options.words[0], "' in its name"));
  std::error_code error;
  fs::create_directories(options.out, error);
  require(!error, "cannot make the folder '", options.out, "': ", error.message());

  Report report;
  ChildRuns runs(options);
  Json entries = Json::array();
  for (const TargetRow& row : rows) entries.push_back(measured(row, runs, report));
  report.json = {{"system", runs.system()}, {"targets", entries}};
  report.text = table_of(entries);
  detail::replace_file(fs::path(options.out) / "targets.svg", plot_of(entries));
  const auto missed = std::count_if(entries.begin(), entries.end(),
                                    [](const Json& entry) { return entry["met"] == false; });
  if (missed > 0 && report.status == kSuccess) {
    report.status = kKernelFlagged;
    report.error = concat(missed, " of ", entries.size(), " targets were missed");
  }
  return report;
}

}  // namespace

HostCommand define_targets(CLI::App& app) {
  const auto options = std::make_shared<Options>();
  app.add_option("WORD", options->words, "Only the targets whose names hold one of these");
  app.add_option("--out", options->out, "For the plot and each run's output")
      ->type_name("DIR")
      ->default_val("targets");
  app.add_option("--launcher", options->launcher, "Starts a job, with the number of ranks after it")
      ->capture_default_str();
  return [options] { return check_targets(*options); };
}

}  // namespace latko::cli
