// Times one trajectory of two Wilson flavours, and says how well its kernels fill the time.

#include <cmath>

#include <latko/hmc/run_settings.hpp>
#include <latko/operators/gauge/gauge_copy.hpp>

#include "bench_cases.hpp"

namespace latko::detail {
namespace {

constexpr int kUsualHmcExtent = kOnGpu ? 24 : 8;

MarkovChain make_chain(const BenchProblem& problem, const Action& fermion) {
  RunSettings settings;
  const int colors = problem.gauge.colors();
  const auto& kinds = problem.settings.gauge_actions;
  settings.gauge = {kinds.empty() ? GaugeActionKind::wilson : kinds[0], colors == 2   ? 2.3
                                                                        : colors == 3 ? 5.6
                                                                                      : 10.5};
  settings.fermions = {fermion};
  settings.md = {Integrator::omelyan, 0.25, 5};
  settings.gauge_steps = 2;
  const GaugeField gauge = copy_of(problem.gauge);
  reunitarize(gauge);
  MarkovChain chain(gauge, make_dynamics(settings, gauge), 1, {});
  // No trajectory that is timed may be repeated.
  chain.largest_warm_up_dh = HUGE_VAL;
  return chain;
}

/// What the waits add to the time of a kernel, taken from one that has next to nothing to do.
double timing_overhead(const Communicator& communicator) {
  constexpr int kLaunches = 1000;
  const Field<double> tiny(Geometry(communicator.split(communicator.rank(), 0), {2, 2, 2, 2}),
                           staggered_shape());
  const auto launch_all = [&] {
    for (int i = 0; i < kLaunches; ++i) set_zero(tiny);
  };
  return kernel_seconds(launch_all) / kLaunches;
}

}  // namespace

std::vector<BenchResult> bench_hmc(const Communicator& communicator,
                                   const BenchSettings& settings) {
  Action fermion = bench_action(settings, {{"mass", -0.2}});
  if (const auto masses = settings.fermions.find("hasenbusch"); masses != settings.fermions.end())
    fermion = fermion.with({*masses});
  // Here the smearing is part of what is timed, so the problem keeps its thin links.
  BenchSettings thin = settings;
  thin.fermions["stout_steps"] = 0;
  const BenchProblem problem(communicator, thin, kUsualHmcExtent, 1);
  MarkovChain chain = make_chain(problem, fermion);
  chain.advance(true);
  const Profile before = profile();
  const Interval interval(communicator);
  chain.advance(true);
  const Timing timing = interval.per_call(1);
  const Profile after = profile();

  // The same trajectory again, with a wait around each kernel.
  MarkovChain twin = make_chain(problem, fermion);
  twin.advance(true);
  const double with_waits = kernel_seconds([&] { twin.advance(true); });
  const std::int64_t launches = after.all_kernels.launches - before.all_kernels.launches;
  const double in_kernels =
      communicator.max(with_waits - static_cast<double>(launches) * timing_overhead(communicator));

  // A wrong force changes H by a good part of the volume.
  const double dh = chain.history().back().dh;
  if (!(std::abs(dh) < 1e-2 * static_cast<double>(problem.geometry().volume()) + 1))
    throw Error(formatted("a trajectory changed H by {}", dh));
  BenchResult result =
      problem.describe("hmc", Precision::float32,
                       problem.wilson_recon(Precision::float32, Recon::automatic), timing);
  add_parameters(result, fermion, {"stout_steps", "stout_rho", "hasenbusch"});
  result.details.insert(
      result.details.begin(),
      {{"dh", dh},
       {"kernel_share", in_kernels / timing.seconds},
       {"kernel_gbs", timing.bytes / in_kernels / 1e9},
       {"launches", launches},
       {"host_to_device_bytes", after.host_to_device.bytes - before.host_to_device.bytes},
       {"device_to_host_bytes", after.device_to_host.bytes - before.device_to_host.bytes}});
  return {result};
}

}  // namespace latko::detail
