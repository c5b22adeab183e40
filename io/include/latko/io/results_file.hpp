// What has been measured on the configurations of an ensemble. docs/files.md has the layout.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <vector>

#include <latko/core/communicator.hpp>
#include <latko/core/lattice/coordinate.hpp>

namespace latko {

/// Compares runs of digits by their value, so that "field.9" comes before "field.10".
struct NumericalOrder {
  bool operator()(const std::string& a, const std::string& b) const;
};

/// An array, of one configuration.
struct Observable {
  std::vector<double> values;             ///< a complex number takes two
  std::vector<std::uint64_t> shape = {};  ///< empty for a single number
  bool is_complex = false;
};

using Observables = std::map<std::string, Observable>;

/// What tells a configuration from others.
struct ConfigurationRecord {
  double plaquette = 0;
  double link_trace = 0;
  std::string stamp = {};     ///< the file's size and time, when it was last read
  std::string metadata = {};  ///< as lines of "KEY = value"
};

struct MeasurementRecord {
  std::string settings;  ///< as lines of "key = value"
  /// By configuration. All have the same names and shapes.
  std::map<std::string, Observables, NumericalOrder> observables = {};
};

struct Results {
  Coordinate size{};  ///< zero until there is a configuration
  int colors = 0;
  std::vector<std::string> runs = {};    ///< each job that added to it, and its machine
  std::vector<std::string> inputs = {};  ///< the text of each one's input file
  std::map<std::string, ConfigurationRecord, NumericalOrder> configurations = {};
  std::map<std::string, MeasurementRecord> measurements = {};
  std::string group = {};  ///< as "su3"
  bool is_open = false;    ///< in time
};

/// Writes those of rank 0. A failure or a kill at any moment leaves the older file whole.
/// Collective.
void write_results(const std::filesystem::path& path, const Results& results,
                   const Communicator& communicator);

/// Throws an InputError for a file that is damaged, or of another kind. Not collective.
Results read_results(const std::filesystem::path& path);

}  // namespace latko
