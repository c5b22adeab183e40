#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <latko/operators/gauge/gauge_loops.hpp>

namespace latko {

/// What is left after integrating forward, reversing the momenta, and integrating back.
struct Reversal {
  double link_deviation;  ///< the largest |U' − U| of any link, where |X|² = tr X† X
  double ddh;             ///< ΔH forward plus ΔH back
};

/// One update of a chain. That of a heat bath is accepted, has no steps, and has a NaN for its ΔH.
struct Trajectory {
  int number;  ///< from 1
  double dh;
  double plaquette;  ///< after the Metropolis step
  bool accepted;
  bool is_warm_up = false;  ///< if so, it skipped the Metropolis test
  int steps = 0;            ///< the outer ones
  /// If this run has checked it. Checkpoints do not store that.
  std::optional<Reversal> reversal = std::nullopt;

  bool is_heat_bath() const { return steps == 0; }
};

struct ChainCallbacks {
  /// Asked before each outer step or sweep, with the steps or heat-bath sweeps done. It must answer
  /// alike on all ranks. If it says no, the trajectory is undone.
  std::function<bool(int)> proceed = nullptr;
  /// Told why a trajectory is repeated.
  std::function<void(const std::string&)> on_note = nullptr;
};

/// A Markov chain of gauge fields, by any algorithm. It works on its field in place. The random
/// numbers of a trajectory come from the chain's key and its number alone.
class Chain {
 public:
  virtual ~Chain() = default;

  /// Makes the next trajectory, or nothing if that is given up. If it throws, the links are as they
  /// were.
  virtual std::optional<Trajectory> advance(bool is_warm_up,
                                            const ChainCallbacks& callbacks = {}) = 0;

  /// A key for a new chain. It depends on the links too, so that the chain does not draw the
  /// numbers again that made them.
  static std::uint64_t key_for(const GaugeField& gauge, std::uint64_t seed);
  /// The seed of a trajectory's random numbers.
  static std::uint64_t seed_of(std::uint64_t key, int number);

  const GaugeField& gauge() const { return gauge_; }
  std::uint64_t key() const { return key_; }
  const std::vector<Trajectory>& history() const { return history_; }

 protected:
  Chain(GaugeField gauge, std::uint64_t key, std::vector<Trajectory> history);

  int next_number() const { return static_cast<int>(history_.size()) + 1; }
  /// Keeps the links, for `undo`.
  void save();
  void undo();
  const Field<double>& saved() const { return saved_; }
  /// Adds the trajectory to the history, with the plaquette of the links.
  Trajectory record(Trajectory trajectory);

 private:
  GaugeField gauge_;
  std::uint64_t key_;
  std::vector<Trajectory> history_;
  Field<double> saved_;
  GaugeLoops loops_;
};

}  // namespace latko
