// Reads what `latko bench --json` printed.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "command.hpp"

namespace latko::cli {

inline constexpr int kBenchFormatVersion = 1;

struct BenchEntry {
  std::string name;
  Json parameters;
  double seconds;
  double gflops;
  double gbs;
  double efficiency;  ///< the fraction of the machine's ceiling
};

struct BenchFile {
  std::string name;
  Json system;
  std::vector<BenchEntry> entries;
  /// The case and what sets each entry apart; see name_entries.
  std::vector<std::string> labels = {};
};

BenchFile read_bench_file(const std::filesystem::path& path);

/// Gives entries that time the same kernel the same label in all files. Machines choose sizes and
/// link formats for themselves, so those count only where one file has several.
void name_entries(std::vector<BenchFile>& files);

}  // namespace latko::cli
