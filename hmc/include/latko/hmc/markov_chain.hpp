#pragma once

#include <optional>

#include <latko/hmc/molecular_dynamics.hpp>
#include <latko/operators/gauge/gauge_loops.hpp>

namespace latko {

/// What is left after integrating forward, reversing the momenta, and integrating back.
struct Reversal {
  double link_deviation;  ///< the largest |U' − U| of any link, where |X|² = tr X† X
  double ddh;             ///< ΔH forward plus ΔH back
};

struct Trajectory {
  int number;  ///< from 1
  double dh;
  double plaquette;  ///< after the Metropolis step
  bool accepted;
  bool is_warm_up = false;  ///< if so, it skipped the Metropolis test
  int steps = 0;            ///< the outer ones
  /// If this run has checked it. Checkpoints do not store that.
  std::optional<Reversal> reversal = std::nullopt;
};

/// Whether the Metropolis test of a chain with this key accepts the trajectory.
bool passes_metropolis(std::uint64_t key, const Trajectory& trajectory);

struct ChainCallbacks {
  /// As for MolecularDynamics::integrate. If it says no, the trajectory is undone.
  std::function<bool(int)> proceed = nullptr;
  /// Told why a trajectory is repeated.
  std::function<void(const std::string&)> on_note = nullptr;
};

/// Hybrid Monte Carlo. The random numbers of a trajectory come from the chain's key and its number
/// alone, so the key, the links, the history and the terms' states are all there is to a chain.
class MarkovChain {
 public:
  /// A new chain. It works on `gauge` in place, which must be unitary to rounding; see
  /// `reunitarize`. Its key comes from the seed and from those links, so it does not draw the
  /// numbers again that made them.
  MarkovChain(const GaugeField& gauge, MolecularDynamics dynamics, std::uint64_t seed);
  /// Continues a chain.
  MarkovChain(GaugeField gauge, MolecularDynamics dynamics, std::uint64_t key,
              std::vector<Trajectory> history);

  /// Makes the next trajectory, or nothing if that is given up. If it throws, the links are as they
  /// were. One of the warm-up is always accepted, and lets the terms adapt. So that it cannot wreck
  /// the field, it is repeated with more steps while its ΔH is over `largest_warm_up_dh`.
  std::optional<Trajectory> advance(bool is_warm_up, const ChainCallbacks& callbacks = {});

  double largest_warm_up_dh = 100;
  /// Each trajectory whose number is a multiple of this is also integrated back; 0 for none. That
  /// changes no bit of the chain, and is left out of the terms' costs.
  int reversibility_every = 0;

  const GaugeField& gauge() const { return gauge_; }
  std::uint64_t key() const { return key_; }
  const std::vector<Term>& terms() const { return dynamics_.terms(); }
  const std::vector<Trajectory>& history() const { return history_; }

 private:
  double energy();
  /// The change of H, or nothing if the trajectory was given up.
  std::optional<double> propose(std::uint64_t seed, const ChainCallbacks& callbacks);
  bool must_repeat(int number, const ChainCallbacks& callbacks);
  /// Proposes until the result can be used, and sets its ΔH. Returns false if it was given up.
  bool integrate(Trajectory& trajectory, const ChainCallbacks& callbacks);
  /// From the end of a proposal, which it keeps. Returns false if it was given up.
  bool check_reversal(Trajectory& trajectory, const ChainCallbacks& callbacks);
  void forget_spectra();
  void undo();

  GaugeField gauge_;
  MolecularDynamics dynamics_;
  std::uint64_t key_;
  std::vector<Trajectory> history_;
  Field<double> momenta_;
  Field<double> saved_;
  detail::Scratch<double> proposal_;
  double start_energy_ = 0;
  GaugeLoops loops_;
};

}  // namespace latko
