#pragma once

#include <array>

#include <latko/core/gauge_field.hpp>
#include <latko/operators/detail/gauge/ghost_padding.hpp>

namespace latko::detail {

/// Runge-Kutta steps of the Wilson flow. Each stage is one kernel, which writes into another field,
/// so the flowed links move between the caller's field and the stepper's own. It allocates only up
/// to the end of its first step.
class FlowStepper {
 public:
  /// Only an adaptive one can `try_step`.
  FlowStepper(const GaugeField& gauge, bool is_adaptive);

  /// The links so far. The handle is good until the next step.
  const GaugeField& field() const { return fields_[current_]; }

  void step(double length);

  /// Takes the step only if its error is within the tolerance, and returns that error: a bound on
  /// the largest distance |U − U'| / N from the links of a second-order scheme.
  double try_step(double length, double tolerance);

  /// Leaves the links in the caller's field.
  void finish();

 private:
  const Field<double>& next_links() const { return fields_[1 - current_].links(); }

  /// Puts the step's result in `next_links`, and returns the padded links that it started from.
  Field<double> run_stages(double length);

  std::array<GaugeField, 2> fields_;  // the first is the caller's
  int current_ = 0;
  GhostPadding ghost_padding_;
  // The exponents of the first two stages, on the padded geometry. Fixed steps keep them in one.
  Field<double> first_exponent_;
  Field<double> second_exponent_;
  Field<double> spare_;  // spares `field` in a step that may be rejected
};

}  // namespace latko::detail
