#pragma once

#include <latko/hmc/chain.hpp>
#include <latko/operators/gauge/heat_bath.hpp>

namespace latko {

/// Pure gauge theory with Wilson's action. Each trajectory is one HeatBath::update.
class HeatBathChain : public Chain {
 public:
  /// With a history, it continues a chain.
  HeatBathChain(const GaugeField& gauge, double beta, const HeatBathParameters& parameters,
                std::uint64_t key, std::vector<Trajectory> history = {}, double c_g = 1);

  std::optional<Trajectory> advance(bool is_warm_up, const ChainCallbacks& callbacks = {}) override;

 private:
  /// Returns false if it was given up.
  bool make_sweeps(const ChainCallbacks& callbacks);

  double beta_;
  HeatBathParameters parameters_;
  HeatBath bath_;
};

}  // namespace latko
