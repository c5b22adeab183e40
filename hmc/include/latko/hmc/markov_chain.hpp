#pragma once

#include <optional>

#include <latko/hmc/molecular_dynamics.hpp>
#include <latko/operators/gauge_loops.hpp>

namespace latko {

struct Trajectory {
  int number;  ///< from 1
  double dh;
  double plaquette;  ///< after the Metropolis step
  bool accepted;
};

struct ChainCallbacks {
  /// As for MolecularDynamics::integrate. If it says no, the trajectory is undone.
  std::function<bool(int)> proceed = nullptr;
  /// Told why a trajectory is repeated.
  std::function<void(const std::string&)> on_note = nullptr;
};

/// Hybrid Monte Carlo. The random numbers of a trajectory come from the seed and its number alone,
/// so the links, the history and the terms' states are all there is to a chain.
class MarkovChain {
 public:
  /// It works on `gauge` in place, which must be unitary to rounding; see `reunitarize`.
  MarkovChain(GaugeField gauge, MolecularDynamics dynamics, std::uint64_t seed,
              std::vector<Trajectory> history = {});

  /// Makes the next trajectory, or nothing if that is given up. One of the warm-up is always
  /// accepted, and lets the terms adapt. If it throws, the links are as they were.
  std::optional<Trajectory> advance(bool is_warm_up, const ChainCallbacks& callbacks = {});

  const GaugeField& gauge() const { return gauge_; }
  std::uint64_t seed() const { return seed_; }
  const std::vector<Term>& terms() const { return dynamics_.terms(); }
  const std::vector<Trajectory>& history() const { return history_; }

 private:
  double energy();
  /// The change of H, or nothing if the trajectory was given up.
  std::optional<double> propose(std::uint64_t seed, const ChainCallbacks& callbacks);
  bool must_repeat(int number, const ChainCallbacks& callbacks);

  GaugeField gauge_;
  MolecularDynamics dynamics_;
  std::uint64_t seed_;
  std::vector<Trajectory> history_;
  Field<double> momenta_;
  Field<double> saved_;
  GaugeLoops loops_;
};

}  // namespace latko
