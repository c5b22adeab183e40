// The kinds of measurement that a file can name, and what they share.
#pragma once

#include <fmt/format.h>

#include <latko/ensemble/detail/read_measurements.hpp>
#include <latko/solvers/solve.hpp>

namespace latko::detail {

struct MeasurementKind {
  RunTable::Names keys;
  std::shared_ptr<Measurement> (*read)(const RunTable&);
};

template <class Kind>
std::shared_ptr<Measurement> read_as(const RunTable& table) {
  return std::make_shared<Kind>(table);
}

MeasurementKind hadrons_kind();
MeasurementKind condensate_kind();
MeasurementKind gauge_kind();
MeasurementKind flow_kind();
MeasurementKind wilson_loops_kind();

/// A line of a measurement's settings. Results files store these, so none may change its form.
template <class Value>
std::string setting(const std::string& key, const Value& value) {
  return fmt::format("{} = {}\n", key, value);
}

/// The quarks of a measurement: one action at one or more masses, and how to solve for them.
struct Quarks {
  static RunTable::Names keys();
  explicit Quarks(const RunTable& table);

  void check(const RunTable& table, GaugeKind kind) const;

  /// Empty if there is only one mass, and else as " kappa 0.15" or " kappa 0.15,0.155".
  std::string suffix(std::size_t quark, std::size_t antiquark) const;

  std::string mass_key;         ///< "mass" or "kappa"
  Scalars given_masses;         ///< its values
  std::vector<Action> actions;  ///< for those, the lightest first
  SolveOptions solve;
  std::string settings;
};

/// Throws a ConvergenceError unless the solution has converged. Keeps the most iterations and the
/// largest residual among the observables.
void record_solve(Observables& observables, const Solution& solution);

/// The key `fit`, if it is there.
std::optional<std::pair<int, int>> read_fit_range(const RunTable& table);

Observable observable_of(const Scalars& values);
Observable observable_of(const ComplexScalars& values);

/// The values from `first` to `last`, at those times or else at `x`.
Curve curve_of(const std::string& name, const std::vector<Derived>& values, int first, int last,
               const Scalars& x = {});

/// Fits a constant over `range`, or else over a plateau within the times from `first` to `last`.
/// Adds it as the quantity `name` and `suffix`, and the values as the figure's curve `name`.
Plateau add_fit(Summary& summary, Figure& figure, const std::string& name,
                const std::string& suffix, const std::vector<Derived>& values, int first, int last,
                const std::optional<std::pair<int, int>>& range);

/// Adds the mean of a number that each configuration has, and a figure of its history.
void add_history(Summary& summary, const Samples& samples, const std::string& name,
                 const Scalars& series);

/// Number `index` of each sample.
Scalars column_of(const std::vector<Scalars>& samples, std::size_t index);

}  // namespace latko::detail
