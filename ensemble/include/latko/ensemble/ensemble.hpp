// Measurements on all configurations of an ensemble. docs/ensemble.md explains each key.
#pragma once

#include <latko/ensemble/measurement.hpp>

namespace latko {

struct EnsembleSettings {
  std::vector<std::string> configurations;  ///< files, or patterns with *, ? and [ ]
  // Of those whose numbers lie from `first` to `last`, one in `every` is taken.
  std::optional<std::int64_t> first;
  std::optional<std::int64_t> last;
  int every = 1;
  std::optional<Group> group;  ///< by default, that of the files

  std::string output;
  std::string report;  ///< an HTML page; empty for none
  std::uint64_t seed = 1;
  Measurements measurements;
  std::string text;  ///< of the file, which the results keep
};

/// Refuses a misspelt key, a wrong type or an impossible value, with its line. Collective.
EnsembleSettings read_ensemble_file(const std::string& path, const Communicator& world);

/// The same for its text. Not collective.
EnsembleSettings parse_ensemble_file(const std::string& text);

struct EnsembleProgress {
  std::string configuration;
  int done;
  int total;  ///< that this run has to read
  double seconds_left;
};

struct EnsembleOptions {
  bool overwrite = false;  ///< start again, and drop all earlier results
  int groups = 1;          ///< of ranks, each of which takes its own configurations
  GeometryOptions geometry = {};
  /// Asked between configurations. If it says no on any rank, the run saves and returns.
  std::function<bool()> proceed = nullptr;
  std::function<void(const EnsembleProgress&)> on_configuration = nullptr;
  std::function<void(const std::string&)> on_note = nullptr;
};

/// A configuration that was left out, of all measurements or of one.
struct EnsembleFailure {
  std::string configuration;
  std::string why;
  bool is_unconverged = false;  ///< or else the file is at fault
};

struct EnsembleResult {
  int configurations = 0;  ///< that the settings select
  int measured = 0;        ///< of those, in this run
  bool was_stopped = false;
  std::vector<EnsembleFailure> failures = {};
  std::vector<Summary> summaries = {};  ///< on rank 0
};

/// Makes the measurements that the output still lacks, and analyses all. An error or a kill leaves
/// the output whole, and a later call goes on from there. Collective.
EnsembleResult run_ensemble(const EnsembleSettings& settings, const Communicator& world,
                            const EnsembleOptions& options = {});

}  // namespace latko
