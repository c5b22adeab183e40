// The cases gauge-force, fermion-force and hisq-force. Each is checked against the difference of
// its action, and ends in the momenta.

#include <numeric>

#include <latko/hmc/run_settings.hpp>
#include <latko/operators/hisq_links.hpp>
#include <latko/operators/hop/hop_derivative.hpp>
#include <latko/operators/wilson/wilson_hop.hpp>
#include <latko/perf/detail/force_check.hpp>

#include "bench_cases.hpp"

namespace latko::detail {
namespace {

// The sums over a large lattice round too much for a shorter step.
constexpr double kDifferenceStep = 1e-4;
constexpr double kLargestError = 1e-5;

double total_dot(const Field<double>& a, const Field<double>& b) {
  Scalars products;
  real_dot(products, a, b);
  return std::accumulate(products.begin(), products.end(), 0.0);
}

BenchResult time_force(const char* name, const BenchProblem& problem, double error,
                       const ForceFunction& force) {
  const Field<double> momenta = problem.noise(problem.gauge.links().shape(), 5);
  const ForceTarget target = ForceTarget::kick(momenta, 0.01, problem.gauge);
  const Timing timing =
      time_calls(problem.geometry().communicator(), [&] { force(target, problem.gauge); });
  return problem.link_result(name, timing, error, kLargestError);
}

}  // namespace

std::vector<BenchResult> bench_gauge_force(const Communicator& communicator,
                                           const BenchSettings& settings) {
  const BenchProblem problem(communicator, settings, kUsualLinkExtent, 1);
  std::vector<GaugeActionKind> kinds = settings.gauge_actions;
  if (kinds.empty()) {
    kinds = {GaugeActionKind::wilson, GaugeActionKind::symanzik};
    if (problem.gauge.colors() == 3) kinds.push_back(GaugeActionKind::one_loop_symanzik);
  }
  std::vector<BenchResult> results;
  for (const GaugeActionKind kind : kinds) {
    GaugeAction term(problem.geometry(), GaugeActionParameters{kind, 6, 0.89, 3});
    const ForceFunction force = [&](const ForceTarget& target, const GaugeField& gauge) {
      term.force(target, gauge);
    };
    const double error = force_error(
        problem.gauge, [&](const GaugeField& gauge) { return term.action(gauge); }, force,
        kDifferenceStep);
    results.push_back(time_force("gauge-force", problem, error, force));
    results.back().parameters.emplace_back("gauge_action", name_in(gauge_action_names(), kind));
  }
  return results;
}

std::vector<BenchResult> bench_fermion_force(const Communicator& communicator,
                                             const BenchSettings& settings) {
  const BenchProblem problem(communicator, settings, kUsualExtent, 1);
  const HopOptions options = problem.hop_options(Recon::automatic);
  const Field<double> y = problem.noise(Parity::all, 2);
  const Field<double> x = problem.noise(Parity::all, 3);
  const auto action = [&](const GaugeField& gauge) {
    WilsonHop<double> hop(gauge, options);
    const Field<double> image(problem.geometry(), x.shape(), "output");
    hop.apply(image.even(), x.odd());
    hop.apply(image.odd(), x.even());
    return total_dot(y, image);
  };
  WilsonHopDerivative derivative(problem.geometry(), options);
  const ForceFunction force = [&](const ForceTarget& target, const GaugeField& gauge) {
    derivative.add(target, gauge, y, x);
  };
  return {time_force("fermion-force", problem,
                     force_error(problem.gauge, action, force, kDifferenceStep), force)};
}

std::vector<BenchResult> bench_hisq_force(const Communicator& communicator,
                                          const BenchSettings& settings) {
  const BenchProblem problem(communicator, settings, kUsualLinkExtent, 1);
  HisqLinks links(problem.gauge);
  const Field<double> fat_bar = problem.noise(link_shape(3), 2);
  const Field<double> long_bar = problem.noise(link_shape(3), 3);
  const Field<double> work(problem.geometry(), link_shape(3), "link derivative");
  const auto force_with = [&](double filter) -> ForceFunction {
    return [&, filter](const ForceTarget& target, const GaugeField& gauge) {
      set_zero(work);
      links.backward(target, fat_bar, long_bar, work, gauge, filter);
    };
  };
  // On a rough field the projection has no smooth derivative to compare with, so the check is on a
  // smooth one.
  const GaugeField smooth = weak_random_gauge(problem.geometry(), 3, 0.1, {1});
  links.update(smooth);
  const auto action = [&](const GaugeField& gauge) {
    links.update(gauge);
    return total_dot(fat_bar, links.fat()) + total_dot(long_bar, links.long_links());
  };
  const double error = force_error(smooth, action, force_with(0), kDifferenceStep);
  links.update(problem.gauge);
  return {time_force("hisq-force", problem, error, force_with(kUsualForceFilter))};
}

}  // namespace latko::detail
