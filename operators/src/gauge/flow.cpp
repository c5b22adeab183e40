// Where the flow's steps and measurements fall.

#include <latko/operators/gauge/flow.hpp>

#include <algorithm>
#include <cmath>

#include <latko/comms/detail/lattice/ghosts.hpp>
#include <latko/core/detail/runtime/interrupt.hpp>
#include <latko/core/error.hpp>
#include <latko/operators/detail/gauge/flow_stepper.hpp>

namespace latko {
namespace {

using detail::require;

constexpr int kMostFlowSteps = 1000000;
constexpr int kMostFlowPoints = 100000;
constexpr double kLeastFlowTolerance = 1e-12;

// The fastest mode of the flow decays at the rate 16, and the scheme damps a mode only while
// rate × step is under 2.51. Beyond that it grows, long before the action is seen to rise.
constexpr double kLongestStableStep = 2.51 / 16;
constexpr double kLongestAdaptiveStep = 0.15;

/// How many pieces no longer than `piece` fill a time. A multiple must not gain one by rounding.
double pieces_in(double time, double piece) { return std::ceil(time / piece * (1 - 1e-12)); }

/// The number of equal steps between two points, which is at least one.
double steps_between(double from, double to, double longest) {
  // The difference has the rounding error of its ends.
  return std::max(1.0, std::ceil((to - from - 1e-12 * to) / longest));
}

Scalars times_of_points(const FlowOptions& options) {
  if (options.time == 0) return {};
  const double every = options.every > 0 ? std::min(options.every, options.time) : options.time;
  const auto count = static_cast<int>(pieces_in(options.time, every));
  const bool is_multiple = count * every <= options.time * (1 + 1e-12);
  Scalars times;
  // 3 × 0.5 / 5 is the 0.3 that was meant, and 3 × 0.1 is not.
  for (int i = 1; i < count; ++i)
    times.push_back(is_multiple ? i * options.time / count : i * every);
  times.push_back(options.time);
  return times;
}

/// The step of the options, unless that would be unstable between any two points.
double stable_fixed_step(const FlowOptions& options) {
  double from = 0;
  for (const double to : times_of_points(options)) {
    if ((to - from) / steps_between(from, to, options.step) > kLongestStableStep)
      return kUsualFlowStep;
    from = to;
  }
  return options.step;
}

/// Takes a field from one time to the next, and counts its steps in a history.
class FlowRun {
 public:
  FlowRun(const GaugeField& gauge, const FlowOptions& options, FlowHistory& history)
      : stepper_(gauge, options.tolerance > 0),
        ranks_(gauge.geometry().communicator()),
        history_(history),
        tolerance_(options.tolerance),
        longest_(tolerance_ > 0 ? std::min(options.step, kLongestAdaptiveStep)
                                : stable_fixed_step(options)) {}

  void advance_to(double time) {
    if (tolerance_ > 0) {
      while (time_ < time) try_step_towards(time);
      return;
    }
    const auto steps = static_cast<int>(steps_between(time_, time, longest_));
    const double length = (time - time_) / steps;
    for (int i = 0; i < steps; ++i) {
      poll_(ranks_);
      stepper_.step(length);
    }
    count(steps, length);
    time_ = time;
  }

  FlowPoint measure() const {
    const FieldStrengthSums sums = field_strength_sums(stepper_.field(), ghosts_);
    return {time_, time_ * time_ * sums.energy_density, time_ * time_ * sums.plaquette_energy,
            sums.topological_charge, sums.slices};
  }

  void finish() { stepper_.finish(); }

 private:
  /// The error is a global sum, so all ranks decide alike.
  void try_step_towards(double time) {
    poll_(ranks_);
    if (history_.steps + history_.rejected >= kMostFlowSteps) {
      throw ConvergenceError(detail::formatted(
          "the flow reached only the time {} in {} steps; give it a larger tolerance", time_,
          kMostFlowSteps));
    }
    const double steps = steps_between(time_, time, longest_);
    const double length = (time - time_) / steps;
    const double error = stepper_.try_step(length, tolerance_);
    require(std::isfinite(error), "the flow met links that are not finite");
    if (error <= tolerance_) {
      count(1, length);
      time_ = steps == 1 ? time : time_ + length;
    } else {
      ++history_.rejected;
    }
    // The error grows as the cube of the step.
    const double factor = 0.9 * std::cbrt(tolerance_ / std::max(error, 1e-9 * tolerance_));
    longest_ = std::min({std::max(factor, 0.1) * length, 2 * longest_, kLongestAdaptiveStep});
  }

  void count(int steps, double length) {
    // Equal steps differ by rounding from one point to the next, so the first ones stand for them.
    if (history_.steps == 0 || length > history_.step * (1 + 1e-9)) history_.step = length;
    history_.steps += steps;
  }

  detail::FlowStepper stepper_;
  Communicator ranks_;
  detail::InterruptPoll poll_;
  FlowHistory& history_;
  double tolerance_;
  double longest_;  // that the next step may be
  double time_ = 0;
  std::shared_ptr<detail::Ghosts> ghosts_ = std::make_shared<detail::Ghosts>();
};

}  // namespace

void check_flow(const FlowOptions& options) {
  const auto& [time, step, every, tolerance] = options;
  require(time >= 0 && std::isfinite(time),
          "the flow time must be a number that is not negative, not {}", time);
  require(step > 0 && (tolerance > 0 || time <= kMostFlowSteps * step),
          "the flow step must be positive and at least a millionth of the flow time, not {}", step);
  require(every >= 0 && std::isfinite(every),
          "the time between the flow's points must be a number that is not negative, not {}",
          every);
  require(every == 0 || pieces_in(time, every) <= kMostFlowPoints,
          "the flow can have up to {} points, which is too few for one every {} up to {}",
          kMostFlowPoints, every, time);
  require(tolerance == 0 || (tolerance >= kLeastFlowTolerance && tolerance < 1),
          "the flow's tolerance must be from {} to under 1, or 0 for fixed steps, not {}",
          kLeastFlowTolerance, tolerance);
  const double longest = tolerance > 0 ? kLongestAdaptiveStep : stable_fixed_step(options);
  require(time <= kMostFlowSteps * longest,
          "the flow time {} needs over a million steps, as stable ones are no longer than {}", time,
          longest);
}

double wilson_flow(const GaugeField& gauge, double time, double step) {
  const FlowOptions options{time, step};
  check_flow(options);
  if (time == 0) return step;
  FlowHistory history;
  FlowRun run(gauge, options, history);
  run.advance_to(time);
  run.finish();
  return history.step;
}

FlowHistory flow_history(const GaugeField& gauge, const FlowOptions& options) {
  check_flow(options);
  FlowHistory history{{}, options.step};
  if (options.time == 0) return history;
  FlowRun run(gauge, options, history);
  for (const double time : times_of_points(options)) {
    run.advance_to(time);
    history.points.push_back(run.measure());
  }
  run.finish();
  return history;
}

}  // namespace latko
