// The derivative of a real function S with respect to a field of links X is the field X̄ for which
// δS = Σ Re tr(X̄† δX). Each step from the gauge field to an action has a backward function that
// takes the derivative with respect to its output to that with respect to its input.
#pragma once

#include <latko/core/gauge_field.hpp>

namespace latko {

/// Where a backward function leaves a derivative Ū, while that is still in registers.
struct ForceTarget {
  enum class Mode { store, add, kick };

  Mode mode;
  Field<double> field;
  Field<double> links = {};
  double factor = 1;
  std::optional<Group> group = std::nullopt;  ///< of the links

  /// derivative = Ū, for kernels that are alone in writing it.
  static ForceTarget store_in(const Field<double>& derivative) { return {Mode::store, derivative}; }
  /// derivative += Ū
  static ForceTarget add_to(const Field<double>& derivative) { return {Mode::add, derivative}; }
  /// Π −= step · TA(Ū U†), which is a step of molecular dynamics in S. TA projects to the
  /// Lie algebra.
  static ForceTarget kick(const Field<double>& momenta, double step, const GaugeField& gauge) {
    return {Mode::kick, momenta, gauge.links(), -step, gauge.group()};
  }

  /// The target for weight × S.
  ForceTarget times(double weight) const { return {mode, field, links, factor * weight, group}; }
};

/// Hands a derivative that is at hand as a field to a target.
void deposit(const ForceTarget& target, const Field<double>& derivative);

}  // namespace latko
