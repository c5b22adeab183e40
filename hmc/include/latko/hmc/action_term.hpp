#pragma once

#include <string>
#include <vector>

#include <latko/core/random.hpp>
#include <latko/operators/force_target.hpp>

namespace latko {

/// A part S of the action. An application can add its own by overriding the first three functions.
/// All are collective, and a result must depend on nothing but the arguments, the last `refresh`
/// and the `state`.
class ActionTerm {
 public:
  /// The random streams that `refresh` may use, from that of its key on.
  static constexpr std::uint32_t kStreams = 1U << 16U;

  virtual ~ActionTerm() = default;

  /// Draws the term's own fields, if it has any, from exp(−S).
  virtual void refresh(const GaugeField& gauge, const RandomKey& key) = 0;

  virtual double action(const GaugeField& gauge) = 0;

  /// Adds the derivative of S to the target; see force_target.hpp.
  virtual void force(const ForceTarget& target, const GaugeField& gauge) = 0;

  // For terms that solve, or approximate.

  /// Solver iterations so far.
  virtual std::int64_t iterations() const { return 0; }

  /// Called after a trajectory. If its actions were not exact, mends that and says what happened;
  /// the trajectory is then repeated.
  virtual std::string review() { return {}; }

  /// Called after each warm-up trajectory. It may tune the term to what it has seen.
  virtual void adapt() {}

  /// What those two have changed, for a checkpoint.
  virtual std::vector<double> state() const { return {}; }
  virtual void restore(const std::vector<double>& /*state*/) {}
};

}  // namespace latko
