#pragma once

#include <latko/operators/detail/gauge/ghost_padding.hpp>
#include <latko/operators/gauge/flow.hpp>  // programs may expect wilson_flow from this header

namespace latko {

struct StoutParameters {
  int steps = 0;
  double rho = 0.1;
};

/// Throws an InputError for parameters that smearing would refuse.
void check_stout(const StoutParameters& parameters);

/// Steps of U ← exp(ρ Z) U on all links at once, with Z = TA(C U†) and C the sum of a link's six
/// staples. It keeps the links of every step, for the way back. With no steps it does nothing.
class StoutLinks {
 public:
  StoutLinks(const Geometry& geometry, GaugeKind kind, const StoutParameters& parameters);

  /// The smeared field, which is good until the next call.
  GaugeField update(const GaugeField& gauge);

  /// `derivative` adds that with respect to the smeared links of the last `update` to the target
  /// that it is given. This takes it on to `target`.
  void backward(const ForceTarget& target,
                const std::function<void(const ForceTarget&)>& derivative);

 private:
  void sum_staples(const Field<double>& padded);

  double rho_;
  detail::GhostPadding ghost_padding_;
  std::vector<GaugeField> levels_;  // the first is the caller's
  Field<double> staples_;
  detail::Scratch<double> bar_;
};

/// Smears in place, with memory that does not grow with the steps.
void stout_smear(const GaugeField& gauge, const StoutParameters& parameters);

/// The same for the spatial links alone, each with its four spatial staples. No time slice then
/// sees another, as smeared quark sources and Wilson loops need.
void stout_smear_in_space(const GaugeField& gauge, const StoutParameters& parameters);

}  // namespace latko
