#pragma once

#include <latko/hmc/chain.hpp>
#include <latko/hmc/molecular_dynamics.hpp>

namespace latko {

/// Whether the Metropolis test of a chain with this key accepts the trajectory.
bool passes_metropolis(std::uint64_t key, const Trajectory& trajectory);

/// Hybrid Monte Carlo. The key, the links, the history and the terms' states are all there is to a
/// chain.
class MarkovChain : public Chain {
 public:
  /// A new chain. It works on `gauge` in place, which must be unitary to rounding; see
  /// `reunitarize`. Its key is the `key_for` those links and the seed.
  MarkovChain(const GaugeField& gauge, MolecularDynamics dynamics, std::uint64_t seed);
  /// Continues a chain.
  MarkovChain(GaugeField gauge, MolecularDynamics dynamics, std::uint64_t key,
              std::vector<Trajectory> history);

  /// A trajectory of the warm-up is always accepted, and lets the terms adapt. So that it cannot
  /// wreck the field, it is repeated with more steps while its ΔH is over `largest_warm_up_dh`.
  std::optional<Trajectory> advance(bool is_warm_up, const ChainCallbacks& callbacks = {}) override;

  double largest_warm_up_dh = 100;
  /// Each trajectory whose number is a multiple of this is also integrated back; 0 for none. That
  /// changes no bit of the chain, and is left out of the terms' costs.
  int reversibility_every = 0;

  const std::vector<Term>& terms() const { return dynamics_.terms(); }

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

  MolecularDynamics dynamics_;
  Field<double> momenta_;
  detail::Scratch<double> proposal_;
  double start_energy_ = 0;
};

}  // namespace latko
