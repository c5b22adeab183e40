#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <latko/core/lattice/coordinate.hpp>
#include <latko/core/lattice/gauge_kind.hpp>

namespace latko {

// The keys that latko itself sets.
inline constexpr const char* kTrajectoryKey = "SEQUENCE_NUMBER";
inline constexpr const char* kEnsembleIdKey = "ENSEMBLE_ID";
inline constexpr const char* kEnsembleLabelKey = "ENSEMBLE_LABEL";
inline constexpr const char* kActionKey = "ACTION";
inline constexpr const char* kSmearingKey = "SMEARING";

/// Whether it is a word in capitals, and none that a writer takes from the links, such as
/// PLAQUETTE.
bool is_metadata_key(const std::string& key);

struct LimeRecord {
  std::string type;
  std::string content;
};

/// What a file says of its field, beyond what the links themselves give.
struct GaugeMetadata {
  /// In capitals, as in a NERSC header. NERSC, ILDG and HDF5 files hold them.
  std::map<std::string, std::string> keys = {};
  /// Other codes' own. ILDG files hold them.
  std::vector<LimeRecord> records = {};

  /// Empty if there is none.
  std::string value_of(const std::string& key) const {
    const auto found = keys.find(key);
    return found == keys.end() ? "" : found->second;
  }

  /// For the links after a change, such as smearing, which it adds to the key SMEARING. Other
  /// codes' records describe the links as they were, so they are left out.
  GaugeMetadata after(const std::string& change) const {
    GaugeMetadata changed{keys};
    std::string& history = changed.keys[kSmearingKey];
    history += (history.empty() ? "" : "; ") + change;
    return changed;
  }
};

/// The shape that a gauge file is expected to have. It stands in for what a file does not state,
/// and a file of another shape is refused.
struct GaugeHints {
  std::optional<Coordinate> size = std::nullopt;
  std::optional<int> colors = std::nullopt;
  /// It overrides the file's own. Without either, a field is of SU(N).
  std::optional<Group> group = std::nullopt;
  std::optional<TimeBoundary> boundary = std::nullopt;
};

}  // namespace latko
