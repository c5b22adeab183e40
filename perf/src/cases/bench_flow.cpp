// The case flow: one Runge-Kutta step of the Wilson flow, which is three stages.

#include <latko/comms/detail/lattice/ghosts.hpp>
#include <latko/io/plaquette.hpp>
#include <latko/operators/detail/gauge/flow_stepper.hpp>
#include <latko/operators/gauge/flow.hpp>
#include <latko/operators/gauge/gauge_copy.hpp>
#include <latko/operators/gauge/gauge_loops.hpp>
#include <latko/operators/gauge/momenta.hpp>
#include <latko/operators/observables.hpp>

#include "bench_cases.hpp"

namespace latko::detail {
namespace {

constexpr double kLargestFlowError = 1e-14;

/// The same step from the gauge force and the link update of HMC, on whole matrices.
void plain_flow_step(const GaugeField& gauge, double length) {
  GaugeLoops loops(gauge.geometry());
  const Field<double> exponent(gauge.geometry(), gauge.links().shape(), "flow exponent");
  // Each stage's exponent is a multiple of the last one, plus one of Z.
  constexpr double kStages[3][2] = {{0, 1.0 / 4}, {-17.0 / 9, 8.0 / 9}, {-1, 3.0 / 4}};
  for (const auto& [of_last, of_z] : kStages) {
    axpby(exponent, 0, exponent, of_last);
    loops.add_derivative(ForceTarget::kick(exponent, of_z * length, gauge), gauge,
                         {-1.0 * gauge.colors()});
    move_links(gauge, exponent, 1);
  }
}

double flow_step_error(const GaugeField& gauge) {
  const GaugeField expected = copy_of(gauge);
  plain_flow_step(expected, kUsualFlowStep);
  wilson_flow(gauge, kUsualFlowStep);
  return relative_error(gauge.links(), expected.links());
}

}  // namespace

std::vector<BenchResult> bench_flow(const Communicator& communicator,
                                    const BenchSettings& settings) {
  const BenchProblem problem(communicator, settings, kUsualLinkExtent, 1);
  // The two ways agree only as well as the links are unitary, and a file may be in single
  // precision.
  reunitarize(problem.gauge);
  const double error = flow_step_error(problem.gauge);
  FlowStepper stepper(problem.gauge, false);
  const Timing step = time_calls(communicator, [&] { stepper.step(kUsualFlowStep); });
  const auto ghosts = std::make_shared<Ghosts>();
  const Timing point = time_calls(communicator, [&] {
    field_strength_sums(stepper.field(), ghosts);
    plaquette(stepper.field().links(), 1, ghosts);
  });
  BenchResult result = problem.link_result("flow", step, error, kLargestFlowError);
  result.details.emplace_back("point_seconds", point.seconds);
  return {result};
}

}  // namespace latko::detail
