// The Wilson flow dU/dt = Z U, by Lüscher's third-order Runge-Kutta scheme, and the scales that it
// defines. Z = TA(C U†), where C is the sum of a link's six staples.
#pragma once

#include <vector>

#include <latko/operators/observables.hpp>

namespace latko {

inline constexpr double kUsualFlowStep = 0.01;

/// Flows in place up to `time`, in equal steps no longer than `step`, or than kUsualFlowStep if
/// those would be unstable. Returns their length.
double wilson_flow(const GaugeField& gauge, double time, double step = kUsualFlowStep);

struct FlowOptions {
  double time = 0;
  double step = kUsualFlowStep;  ///< the longest, or with a tolerance the first
  double every = 0;              ///< the time between points; 0 for the whole time
  double tolerance = 0;          ///< if positive, steps adapt to keep each link's error under it
};

struct FlowPoint {
  double t;
  double t2E;            ///< of the clover field strength
  double t2E_plaquette;  ///< 12 N t² (1 − plaquette)
  double topological_charge;
  GaugeSlices slices;  ///< without the factor t²
};

struct FlowHistory {
  std::vector<FlowPoint> points;
  double step = 0;   ///< the longest that was taken, or for a time of 0 that of the options
  int steps = 0;     ///< that were taken
  int rejected = 0;  ///< adaptive steps that were tried besides, and missed the tolerance
};

/// Throws an InputError for options that `flow_history` would refuse.
void check_flow(const FlowOptions& options);

/// Flows in place up to `time`, and measures at `every`, 2 `every`, … on the way. The last point is
/// at `time`, even if that is no multiple of `every`, and none is at 0. Steps end on each point.
FlowHistory flow_history(const GaugeField& gauge, const FlowOptions& options);

inline constexpr double kFlowReference = 0.3;

/// The first time at which t²E rises through `reference`, by cubic interpolation. It is NaN unless
/// there are three times or more, and two of them enclose it within a factor of 1.5.
double flow_t0(const Scalars& t, const Scalars& t2e, double reference = kFlowReference);

/// The same for t d/dt t²E, which reaches `reference` at t = w0². It returns w0 itself.
double flow_w0(const Scalars& t, const Scalars& t2e, double reference = kFlowReference);

}  // namespace latko
