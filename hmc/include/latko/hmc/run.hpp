#pragma once

#include <latko/hmc/run_settings.hpp>
#include <latko/hmc/statistics.hpp>

namespace latko {

/// What to do about a checkpoint that is already there.
enum class OldCheckpoint { refuse, resume, overwrite };

struct RunOptions {
  OldCheckpoint old_checkpoint = OldCheckpoint::refuse;
  GeometryOptions geometry = {};
  /// If `proceed` says no on any rank, the run writes a checkpoint and returns.
  ChainCallbacks callbacks = {};
  std::function<void(const Trajectory&)> on_trajectory = nullptr;
};

struct RunResult {
  std::vector<Trajectory> history;  ///< from the chain's start
  int resumed_at = 0;               ///< the trajectories that earlier runs made
  bool was_stopped = false;
  // Of the trajectories after the warm-up:
  Estimate plaquette{};
  Estimate exp_minus_dh{};
  double acceptance = 0;
  std::vector<Term> terms = {};  ///< with their costs in this run
};

/// Makes or continues the chain up to `settings.trajectories`, with checkpoints and saved
/// configurations.
RunResult run_hmc(const RunSettings& settings, const Communicator& communicator,
                  const RunOptions& options = {});

}  // namespace latko
