// The files of a running chain: its locks, its checkpoint, and its configurations PREFIX.N.
#pragma once

#include <list>

#include <latko/hmc/run.hpp>
#include <latko/io/detail/file_lock.hpp>

namespace latko::detail {

/// All is collective.
class ChainFiles {
 public:
  /// Takes the locks, and removes what killed runs have left half written. It throws if another job
  /// runs the chain, or if the run would lose a file. Refers to its arguments.
  ChainFiles(const RunSettings& settings, const Communicator& ranks, const RunOptions& options);

  bool has_checkpoint() const { return has_checkpoint_; }

  /// For a chain that starts anew: removes the configurations of the last one.
  void remove_configurations() const;

  /// For a chain that has made `done` trajectories: throws if a later configuration is another's.
  void check_later_configurations(int done, const std::string& ensemble_id) const;

  /// Saves the configuration of this trajectory. One that is already there is left alone if it is
  /// the same field, replaced if it is this chain's, and else an error.
  void save(int trajectory, const GaugeField& gauge, const GaugeMetadata& metadata) const;

 private:
  std::string name_of(int trajectory) const;
  bool holds_data(const std::string& path) const;
  void lock(const std::string& path, const char* ending);
  void scan_folders();
  void check_new_start() const;
  [[noreturn]] void refuse_as_foreign(const std::string& path) const;

  const RunSettings& settings_;
  const Communicator& ranks_;
  const RunOptions& options_;
  std::list<FileLock> locks_;
  bool has_checkpoint_ = false;
  std::vector<std::string> numbers_;  // of the configurations that were there, as in their names
};

}  // namespace latko::detail
