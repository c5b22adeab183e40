#pragma once

#include <memory>

#include <latko/core/gauge_field.hpp>
#include <latko/ensemble/summary.hpp>
#include <latko/io/results_file.hpp>

namespace latko {

/// What one measurement has found, in the order of the configurations.
struct Samples {
  std::vector<const Observables*> observables;
  std::vector<double> numbers;  ///< of the configurations, for plots of a history

  /// For each configuration, the real parts of these observables, one after the other.
  std::vector<std::vector<double>> reals(const std::vector<std::string>& names) const;
};

/// Something to measure on each configuration. docs/ensemble.md has those of a file, and an
/// application can add its own.
class Measurement {
 public:
  virtual ~Measurement() = default;

  /// Throws an InputError if it cannot be made on such fields. It is asked before any work.
  virtual void check(const Coordinate& /*size*/, GaugeKind /*kind*/) const {}

  /// Leaves the field as it is. The seed differs from one configuration to the next. Collective.
  virtual Observables measure(const GaugeField& gauge, std::uint64_t seed) const = 0;

  /// Adds quantities, figures and notes. There is at least one sample.
  virtual void summarize(Summary& summary, const Samples& samples) const = 0;

  std::string name;
  /// All that its results depend on, as lines of "key = value". Stored results of the same name
  /// are continued only if these are the same.
  std::string settings;
  int every = 1;  ///< in a Markov chain, the trajectories from one to the next
};

using Measurements = std::vector<std::shared_ptr<const Measurement>>;

}  // namespace latko
