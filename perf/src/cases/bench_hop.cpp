// The cases that time one hop: wilson, mobius and halo.

#include <algorithm>

#include <latko/operators/wilson/wilson_hop.hpp>

#include "bench_cases.hpp"

namespace latko::detail {
namespace {

std::vector<BenchResult> time_hops(const char* name, const BenchProblem& problem,
                                   const std::vector<Recon>& usual_recons) {
  const Field<double> source = problem.noise(Parity::all, 2);
  const Field<double> expected(problem.geometry(), problem.shape(Parity::odd), "expected");
  plain_wilson_hop(expected, source, problem.gauge, problem.hop_options(Recon::automatic),
                   Dagger::no);
  return problem.for_each_variant(usual_recons, [&](auto stored, Recon recon) {
    using T = decltype(stored);
    WilsonHop<T> hop(problem.gauge, problem.hop_options(recon), source.shape().slices);
    const Field<T> in = copy_of<T>(source.even());
    const Field<T> out(problem.geometry(), expected.shape(), "output");
    hop.apply(out, in);
    const double error = relative_error(out, expected);
    const Timing timing =
        time_calls(problem.geometry().communicator(), [&] { hop.apply(out, in); });
    return problem.result(name, kPrecisionOf<T>, hop.reals_per_link(), timing, error);
  });
}

std::string halo_axes(const Geometry& geometry) {
  std::string axes;
  for (int mu = 0; mu < kDimensions; ++mu) {
    if (geometry.has_halo(mu)) axes += kAxisNames[mu];
  }
  return axes;
}

}  // namespace

std::vector<BenchResult> bench_wilson(const Communicator& communicator,
                                      const BenchSettings& settings) {
  const BenchProblem problem(communicator, settings, kUsualExtent, 1);
  std::vector<Recon> recons{Recon::whole};
  if (problem.is_fundamental_su3()) recons.insert(recons.end(), {Recon::two_rows, Recon::eight});
  return time_hops("wilson", problem, recons);
}

std::vector<BenchResult> bench_mobius(const Communicator& communicator,
                                      const BenchSettings& settings) {
  return time_hops("mobius", {communicator, settings, kUsualMobiusExtent, mobius_slices(settings)},
                   {Recon::automatic});
}

std::vector<BenchResult> bench_halo(const Communicator& communicator,
                                    const BenchSettings& settings) {
  BenchSettings with = settings;
  if (with.precisions.empty()) with.precisions = {Precision::float32};
  const bool* forced = with.geometry.force_halo.elements;
  if (communicator.size() == 1 && std::count(forced, forced + kDimensions, true) == 0) {
    with.geometry.force_halo = {false, false, true, true};
  }
  const BenchProblem problem(communicator, with, kUsualExtent, 1);
  const Geometry& geometry = problem.geometry();
  std::vector<BenchResult> results = time_hops("halo", problem, {Recon::automatic});

  // For comparison, every rank takes its block as a periodic lattice of its own.
  BenchSettings without = with;
  without.size = geometry.local_size();
  without.geometry = {};
  const Communicator alone = communicator.split(communicator.rank(), 0);
  std::vector<BenchResult> baselines;
  communicator.agree([&] {
    baselines = time_hops("halo", {alone, without, kUsualExtent, 1}, {Recon::automatic});
  });

  for (std::size_t i = 0; i < results.size(); ++i) {
    const double baseline = communicator.max(baselines[i].seconds);
    results[i].parameters.emplace_back("halos", halo_axes(geometry));
    results[i].parameters.emplace_back("halo_path", name_of(geometry.halo_path()));
    results[i].details.emplace_back("seconds_without_halo", baseline);
    results[i].details.emplace_back("slowdown", results[i].seconds / baseline);
  }
  return results;
}

}  // namespace latko::detail
