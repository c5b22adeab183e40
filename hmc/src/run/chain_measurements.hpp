// The [[measure]] tables of a run file, made while the chain runs.
#pragma once

#include <latko/ensemble/detail/results_store.hpp>
#include <latko/hmc/run.hpp>

namespace latko::detail {

/// Without measurements it does nothing. All is collective.
class ChainMeasurements {
 public:
  /// Throws if the file of results cannot be written, or if a new chain would lose it. Refers to
  /// its arguments.
  ChainMeasurements(const RunSettings& settings, const Communicator& ranks,
                    const RunOptions& options, bool resumes);

  /// For a chain that has made `done` trajectories. It throws if the results are another chain's.
  void begin(int done, const std::string& ensemble_id);

  /// Makes those that are due after this trajectory, and that the results lack.
  void measure(const Trajectory& trajectory, const GaugeField& gauge,
               const GaugeMetadata& metadata);
  void save();

  /// Adds the summaries of the trajectories that are in its averages.
  void add_to(RunResult& result) const;

 private:
  /// Drops the results of an earlier run on this trajectory, if that has now come out differently.
  void drop_if_changed(int trajectory, const GaugeField& gauge);

  const RunSettings& settings_;
  const Communicator& ranks_;
  const RunOptions& options_;
  std::optional<ResultsStore> store_;
  std::multimap<std::int64_t, std::string> ahead_;  // on rank 0, the results from the checkpoint on
  int unconverged_ = 0;
};

}  // namespace latko::detail
