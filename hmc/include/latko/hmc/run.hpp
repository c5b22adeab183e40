#pragma once

#include <latko/ensemble/statistics.hpp>
#include <latko/hmc/run_settings.hpp>

namespace latko {

/// What to do about a checkpoint that is already there.
enum class OldCheckpoint { refuse, resume, overwrite };

/// A field, and what its file says or would say.
struct Configuration {
  GaugeField gauge;
  GaugeMetadata metadata = {};
};

struct RunOptions {
  OldCheckpoint old_checkpoint = OldCheckpoint::refuse;
  GeometryOptions geometry = {};
  /// If `proceed` says no on any rank, the run writes a checkpoint and returns.
  ChainCallbacks callbacks = {};
  std::function<void(const Trajectory&)> on_trajectory = nullptr;
  /// Called after that, with the chain's own field, which it must not change.
  std::function<void(const Trajectory&, const Configuration&)> on_configuration = nullptr;
  /// A new chain starts from a copy of this, in place of the settings' `start`. It must be on the
  /// run's communicator, and keeps its own geometry.
  std::optional<Configuration> start = std::nullopt;
};

struct RunResult {
  std::vector<Trajectory> history;  ///< from the chain's start
  int resumed_at = 0;               ///< the trajectories that earlier runs made
  bool was_stopped = false;
  std::vector<Stage> stages = {};
  GaugeMetadata metadata = {};
  /// If the chain has stopped moving, what to change. There are no averages then.
  std::string why_stuck = {};
  /// The averages are of so many last trajectories: those of one stage, after the warm-up.
  int averaged = 0;
  Estimate plaquette{};
  // These two are NaN for a heat bath.
  Estimate exp_minus_dh{};
  double acceptance = 0;
  std::vector<Term> terms = {};         ///< with their costs in this run; none for a heat bath
  std::vector<Summary> summaries = {};  ///< of the measurements, on rank 0
  int unconverged_measurements = 0;     ///< that this run had to leave out
  GaugeKind kind = 3;                   ///< which a start from a file may have set
  std::optional<GaugeField> gauge = std::nullopt;  ///< the chain's last
};

/// Makes or continues the chain up to `settings.trajectories`, with checkpoints and saved
/// configurations. An error leaves the finished trajectories in the checkpoint.
RunResult run_hmc(const RunSettings& settings, const Communicator& communicator,
                  const RunOptions& options = {});

}  // namespace latko
