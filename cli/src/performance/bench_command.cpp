#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/core/block_layout.hpp>
#include <latko/core/detail/device/system_report.hpp>
#include <latko/core/detail/report/csv.hpp>
#include <latko/core/detail/report/text.hpp>
#include <latko/core/device/ceilings.hpp>
#include <latko/core/error.hpp>
#include <latko/core/profile.hpp>
#include <latko/core/profiler.hpp>
#include <latko/hmc/run_settings.hpp>
#include <latko/io/detail/staged_file.hpp>
#include <latko/perf/benchmark.hpp>

#include "bench_file.hpp"
#include "options/action_options.hpp"
#include "options/lattice_options.hpp"
#include "options/option_values.hpp"
#include "progress_line.hpp"

namespace latko::cli {
namespace {

constexpr double kGiga = 1e9;

struct BenchArguments {
  std::vector<std::string> cases;
  std::vector<std::string> precisions;
  std::vector<std::string> recons;
  std::vector<std::string> gauge_actions;
  BenchSettings settings;
  GroupOptions group;
  std::string csv;
};

Json to_json(const BenchValues& values) {
  Json object = Json::object();
  for (const auto& entry : values) {
    std::visit(
        [&](const auto& value) {
          if constexpr (std::is_same_v<decltype(value), const Coordinate&>) {
            object[entry.first] = cli::to_json(value);
          } else {
            object[entry.first] = value;
          }
        },
        entry.second);
  }
  return object;
}

std::string to_text(const BenchValues& values) {
  std::string text;
  for (const auto& [key, value] : values) {
    text += (text.empty() ? "" : " ") + key + "=";
    if (const auto* real = std::get_if<double>(&value)) {
      text += fmt::format("{:.4g}", *real);
    } else {
      std::visit([&](const auto& other) { text += detail::formatted("{}", other); }, value);
    }
  }
  return text;
}

Json to_json(const BenchResult& result, const Ceilings& ceilings) {
  const double bandwidth = result.bytes / result.seconds;
  const Json parameters = to_json(result.parameters);
  const bool in_double = parameters["precision"] == "double";
  Json entry{{"case", result.name},
             {"parameters", parameters},
             {"seconds", result.seconds},
             {"gflops", result.flops / result.seconds / kGiga},
             {"gbs", bandwidth / kGiga},
             {"roofline_fraction", bandwidth / ceilings.bytes},
             {"ceiling_fraction",
              ceilings.floor_seconds(result.flops, result.bytes, in_double) / result.seconds}};
  entry.update(to_json(result.details));
  return entry;
}

/// A row for each result, which also holds its parameters, the ceilings and the system.
Json flattened(const Json& report) {
  Json rows = Json::array();
  for (const Json& entry : report["results"]) {
    Json row{{"case", entry["case"]}};
    row.update(entry["parameters"]);
    row.update(entry);
    row.erase("parameters");
    for (const char* key : {"triad_gbs", "double_gflops", "single_gflops"}) row[key] = report[key];
    row.update(report["system"]);
    rows.push_back(row);
  }
  return rows;
}

Report bench(const BenchArguments& options, const Communicator& world) {
  std::optional<detail::StagedFile> table;
  if (!options.csv.empty()) {
    world.agree([&] { detail::require_apart(options.csv, options.settings.gauge, "gauge field"); });
    table.emplace(options.csv, world, detail::Output{detail::FileKind::unknown});
  }
  BenchSettings settings = options.settings;
  for (const auto& name : options.precisions)
    settings.precisions.push_back(precision_names().at(name));
  for (const auto& name : options.gauge_actions)
    settings.gauge_actions.push_back(gauge_action_names().at(name));
  for (const auto& name : options.recons) settings.recons.push_back(recon_names().at(name));

  ProgressLine line(world);
  std::vector<BenchResult> results;
  for (const std::string& name : options.cases.empty() ? benchmark_names() : options.cases) {
    if (options.cases.empty() && name == "profiler" && Profiler::is_running()) continue;
    line.show("running " + name);
    for (BenchResult& result : run_benchmark(name, world, settings))
      results.push_back(std::move(result));
  }
  line.show("measuring the ceilings");
  const std::int64_t peak_of_cases = detail::mutable_profile().peak_device_bytes;
  const Ceilings ceilings = [&] {
    const Region region("ceilings");
    return measure_ceilings(world);
  }();
  // The triad's arrays would hide what a small case needs.
  detail::mutable_profile().peak_device_bytes = peak_of_cases;

  Report report;
  const SystemInfo system = system_info();
  report.notes = system_warnings(world);
  report.json = {{"format_version", kBenchFormatVersion},
                 {"system", detail::system_json<Json>(system, world.size())},
                 {"triad_gbs", ceilings.bytes / kGiga},
                 {"double_gflops", ceilings.double_flops / kGiga},
                 {"single_gflops", ceilings.single_flops / kGiga},
                 {"cache_gbs", ceilings.cache_bytes / kGiga},
                 {"results", Json::array()}};
  report.text = detail::aligned(detail::system_rows(system, world.size()), 2) +
                "\nceilings: " + detail::ceilings_text(ceilings) + "\n";
  for (const BenchResult& result : results) {
    const Json entry = to_json(result, ceilings);
    report.json["results"].push_back(entry);
    report.text += fmt::format(
        "\n{} {}\n  {:.1f} us, {:.1f} GFLOP/s, {:.1f} GB/s, {:.0f}% of the triad, {:.0f}% of the "
        "nearer ceiling\n  {}\n",
        result.name, to_text(result.parameters), 1e6 * result.seconds,
        entry["gflops"].get<double>(), entry["gbs"].get<double>(),
        100 * entry["roofline_fraction"].get<double>(),
        100 * entry["ceiling_fraction"].get<double>(), to_text(result.details));
  }
  if (table) table->commit(detail::to_csv(flattened(report.json)));
  return report;
}

void add_block_options(CLI::App& app, BlockBenchSettings& block) {
  const auto add_sizes = [&](const char* name, std::vector<int>& sizes, const char* help) {
    app.add_option(name, sizes, help)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::Range(1, kLargestBlock));
  };
  add_sizes("--block", block.sizes, "The block size of block-multiply; one or several");
  add_sizes("--blocks", block.mixed_sizes, "A repeating pattern of sizes, mixed in one matrix");
  app.add_option("--rows", block.rows, "Block rows")->check(CLI::Range(1, kMostBlockRows));
  auto* occupancy =
      app.add_option("--occupancy", block.occupancy, "The fraction of the blocks that are stored")
          ->capture_default_str();
  app.add_option("--banded", block.band, "Take a band of this many blocks, whose norms decay")
      ->expected(0, 1)
      ->default_str("100")
      ->excludes(occupancy);
  app.add_option("--filter", block.filter, "Drop blocks whose norm is under this")
      ->capture_default_str();
  app.add_flag("!--no-baseline", block.with_baseline, "Do not time Kokkos Kernels' SpGEMM");
}

}  // namespace

Command define_bench(CLI::App& app) {
  const auto options = std::make_shared<BenchArguments>();
  BenchSettings& settings = options->settings;
  app.add_option("CASE", options->cases, "The cases to run (default: all)")
      ->transform(one_of(benchmark_names()));
  add_coordinate_option(app, "--size", settings.size, "The whole lattice");
  app.add_option("--gauge", settings.gauge,
                 "'smooth', 'random', or a gauge file, which is repeated to fill --size")
      ->transform([](const std::string& text) {
        return keyword_or_path(text, {"smooth", "random"});
      })
      ->capture_default_str();
  app.add_option("--precision", options->precisions, "One or several, with commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(one_of(precision_names()));
  app.add_option("--recon", options->recons, "Reals stored for an SU(3) link; one or several")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(one_of(recon_names()));
  app.add_option("--gauge-action", options->gauge_actions,
                 "For gauge-force and hmc; one or several")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(one_of(gauge_action_names()));
  app.add_option(
         "--rhs", settings.rhs,
         "Right-hand sides treated at once (default: 1; 8 for split-grid, 12 for multigrid)")
      ->check(CLI::Range(1, 1 << 24));
  for (const char* key : {"mass", "kappa", "csw", "ls", "rep", "stout_steps", "stout_rho", "theta",
                          "boundary", "hasenbusch"})
    add_action_option(app, action_key(key), settings.fermions);
  add_coordinate_option(app, "--split", settings.split,
                        "The layout of split-grid (default: each that is possible)");
  options->group.add_to(app, "N of SU(N) (default: 3)");
  app.add_option("--csv", options->csv, "Also write the results to this file")->type_name("FILE");
  add_block_options(app, settings.block);
  add_geometry_options(app, settings.geometry);
  return [options](const Communicator& world) {
    options->settings.group = options->group.checked();
    options->settings.names_group = options->group.group.has_value();
    return bench(*options, world);
  };
}

}  // namespace latko::cli
