#pragma once

#include <latko/hmc/action_term.hpp>
#include <latko/operators/gauge/gauge_loops.hpp>

namespace latko {

enum class GaugeActionKind { wilson, symanzik, iwasaki, one_loop_symanzik, dbw2 };

struct GaugeActionParameters {
  GaugeActionKind kind = GaugeActionKind::wilson;
  double beta = 0;  ///< 2 N / g², but 10 / g² for `one_loop_symanzik`
  // For `one_loop_symanzik`, which is for SU(3):
  double u0 = 1;
  int flavors = 0;  ///< of HISQ quarks
  double c_g = 1;   ///< with open boundaries, twice the weight of the loops within an end
};

/// Throws a KeyError for a parameter that does not suit the action, or such a field.
void check_gauge_action(const GaugeActionParameters& parameters, GaugeKind kind);

/// The weight of each loop in S = Σ weight × (1 − Re tr / N). docs/conventions.md has the formulas.
Loops loop_weights(const GaugeActionParameters& parameters);

class GaugeAction : public ActionTerm {
 public:
  GaugeAction(const Geometry& geometry, const Loops& weights, double c_g = 1)
      : weights_(weights), loops_(geometry, c_g) {}
  GaugeAction(const Geometry& geometry, const GaugeActionParameters& parameters)
      : GaugeAction(geometry, loop_weights(parameters), parameters.c_g) {}

  void refresh(const GaugeField& /*gauge*/, const RandomKey& /*key*/) override {}
  double action(const GaugeField& gauge) override;
  void force(const ForceTarget& target, const GaugeField& gauge) override {
    loops_.add_derivative(target.times(-1), gauge, weights_);
  }

 private:
  Loops weights_;
  GaugeLoops loops_;
};

}  // namespace latko
