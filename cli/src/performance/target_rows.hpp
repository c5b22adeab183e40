// The speeds that latko must reach, and how each is measured.
#pragma once

#include <optional>

#include "command.hpp"

namespace latko::cli {

struct TargetRun {
  std::string arguments;  ///< of this program, with blanks between them
  int threads = 0;        ///< if not 0, OMP_NUM_THREADS
  int ranks = 1;
};

/// Makes each run once, and keeps its output.
class TargetRuns {
 public:
  virtual ~TargetRuns() = default;

  virtual const Json& json(const TargetRun& run) = 0;
  /// What the comparison with DBCSR prints, if it has been built.
  virtual const std::optional<std::string>& beside_dbcsr() = 0;
};

struct TargetRow {
  std::string name;
  std::string unit;
  std::function<std::optional<double>(TargetRuns&)> measure;
  double must;
  std::optional<double> aim = std::nullopt;
  std::optional<double> peer = std::nullopt;
  bool is_rate = false;  ///< whether more is better
};

/// Those of an H100 in a GPU build, and else those of a CPU.
std::vector<TargetRow> target_rows();

}  // namespace latko::cli
