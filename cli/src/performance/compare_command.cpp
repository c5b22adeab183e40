#include <algorithm>
#include <map>
#include <optional>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/core/detail/report/text.hpp>
#include <latko/core/error.hpp>

#include "bench_file.hpp"

namespace latko::cli {
namespace {

struct CompareArguments {
  std::vector<std::string> paths;
  double factor = 2;
};

/// One kernel in each file; null where a file lacks it.
struct Row {
  std::string label;
  std::vector<const BenchEntry*> entries;

  /// How much of the first file's efficiency another file keeps.
  std::optional<double> kept(std::size_t file) const {
    if (entries[0] == nullptr || entries[file] == nullptr || entries[0]->efficiency == 0)
      return std::nullopt;
    return entries[file]->efficiency / entries[0]->efficiency;
  }

  /// Pennycook, Sewall and Lee (2016): the harmonic mean of the efficiencies, and zero unless the
  /// kernel runs everywhere.
  double portability() const {
    double inverses = 0;
    for (const BenchEntry* entry : entries) {
      if (entry == nullptr || entry->efficiency == 0) return 0;
      // A kernel that runs from cache passes its ceiling.
      inverses += 1 / std::min(1.0, entry->efficiency);
    }
    return static_cast<double>(entries.size()) / inverses;
  }
};

std::vector<Row> rows_of(const std::vector<BenchFile>& files) {
  std::vector<Row> rows;
  std::map<std::string, std::size_t> places;
  for (std::size_t file = 0; file < files.size(); ++file) {
    for (std::size_t i = 0; i < files[file].entries.size(); ++i) {
      const auto [place, is_new] = places.try_emplace(files[file].labels[i], rows.size());
      if (is_new) rows.push_back({place->first, std::vector<const BenchEntry*>(files.size())});
      rows[place->second].entries[file] = &files[file].entries[i];
    }
  }
  return rows;
}

/// The median of what the kernels of other cases keep. A case's variants share their code, and so
/// their fate. With no other case, the ceilings are the only measure.
double usually_kept(const std::vector<Row>& rows, std::size_t file, const std::string& name) {
  std::vector<double> others;
  for (const Row& row : rows) {
    const std::optional<double> kept = row.kept(file);
    if (kept && row.entries[0]->name != name) others.push_back(*kept);
  }
  if (others.empty()) return 1;
  std::sort(others.begin(), others.end());
  return (others[(others.size() - 1) / 2] + others[others.size() / 2]) / 2;
}

void add_table(Report& report, const std::vector<BenchFile>& files, const std::vector<Row>& rows) {
  std::vector<std::vector<std::string>> table{{"kernel"}};
  for (std::size_t file = 0; file < files.size(); ++file) {
    const Json& system = files[file].system;
    report.json["files"].push_back({{"file", files[file].name}, {"system", system}});
    report.text += detail::printable(fmt::format("[{}] {}: {}, {}", file + 1, files[file].name,
                                                 system["device"].get<std::string>(),
                                                 system["backend"].get<std::string>())) +
                   "\n";
    table[0].insert(table[0].end(), {fmt::format("[{}] GFLOP/s", file + 1), "GB/s", "of ceiling"});
  }
  table[0].emplace_back("portability");
  for (const Row& row : rows) {
    std::vector<std::string>& line = table.emplace_back(1, row.label);
    Json results = Json::array();
    for (const BenchEntry* entry : row.entries) {
      if (entry == nullptr) {
        line.insert(line.end(), 3, "-");
        results.push_back(nullptr);
        continue;
      }
      line.insert(line.end(),
                  {fmt::format("{:.1f}", entry->gflops), fmt::format("{:.1f}", entry->gbs),
                   fmt::format("{:.0f}%", 100 * entry->efficiency)});
      results.push_back({{"seconds", entry->seconds},
                         {"gflops", entry->gflops},
                         {"gbs", entry->gbs},
                         {"ceiling_fraction", entry->efficiency}});
    }
    line.push_back(fmt::format("{:.0f}%", 100 * row.portability()));
    report.json["kernels"].push_back(
        {{"kernel", row.label}, {"results", results}, {"portability", row.portability()}});
  }
  report.text += "\n" + detail::aligned(table, 1);
}

void add_portability(Report& report, const std::vector<Row>& rows) {
  double inverses = 0;
  int shared = 0;
  for (const Row& row : rows) {
    if (row.portability() == 0) continue;
    inverses += 1 / row.portability();
    ++shared;
  }
  const double overall = shared == 0 ? 0 : shared / inverses;
  report.json["portability"] = overall;
  report.text +=
      fmt::format("\nPortability: {:.1f}%, over the {} of {} kernels that all files have\n",
                  100 * overall, shared, rows.size());
}

void flag_losses(Report& report, const std::vector<BenchFile>& files, const std::vector<Row>& rows,
                 double factor) {
  Json flagged = Json::array();
  for (std::size_t file = 1; file < files.size(); ++file) {
    const auto is_shared = [&](const Row& row) { return row.kept(file).has_value(); };
    detail::require(std::any_of(rows.begin(), rows.end(), is_shared),
                    "'{}' has no kernel in common with '{}'", files[file].name, files[0].name);
    for (const Row& row : rows) {
      if (!is_shared(row)) continue;
      const double kept = *row.kept(file);
      const double usual = usually_kept(rows, file, row.entries[0]->name);
      if (kept * factor > usual) continue;
      flagged.push_back({{"kernel", row.label},
                         {"file", files[file].name},
                         {"kept", kept},
                         {"others_kept", usual}});
      report.text += fmt::format(
          "FLAGGED: in [{}], {} keeps {:.0f}% of its efficiency in [1], and the others {:.0f}%\n",
          file + 1, row.label, 100 * kept, 100 * usual);
    }
  }
  report.json["flagged"] = flagged;
  if (flagged.empty()) {
    report.text += fmt::format("No kernel lost {:g} times as much as the others\n", factor);
    return;
  }
  report.status = kKernelFlagged;
  report.error = fmt::format("{} kernel(s) lost at least {:g} times as much as the others",
                             flagged.size(), factor);
}

Report compare(const CompareArguments& options) {
  detail::require(options.factor > 1, "--factor must be above 1, not {}", options.factor);
  std::vector<BenchFile> files;
  files.reserve(options.paths.size());
  for (const std::string& path : options.paths) files.push_back(read_bench_file(path));
  name_entries(files);
  const std::vector<Row> rows = rows_of(files);
  Report report;
  add_table(report, files, rows);
  add_portability(report, rows);
  flag_losses(report, files, rows, options.factor);
  return report;
}

}  // namespace

HostCommand define_compare(CLI::App& app) {
  const auto options = std::make_shared<CompareArguments>();
  app.add_option("FILE", options->paths,
                 "Outputs of 'latko bench --json'; the others are judged against the first")
      ->required()
      ->expected(2, -1);
  app.add_option("--factor", options->factor,
                 "Flag a kernel that lost this many times as much as the others")
      ->capture_default_str();
  return [options] { return compare(*options); };
}

}  // namespace latko::cli
