// Solves the same Möbius sources on the full grid and on sub-grids.

#include <algorithm>
#include <cstdlib>

#include <latko/solvers/solve.hpp>

#include "bench_cases.hpp"

namespace latko::detail {
namespace {

constexpr int kUsualSources = 8;
constexpr int kUsualSplitExtent = kOnGpu ? 16 : 8;
constexpr double kTolerance = 1e-8;
constexpr double kSplitGridMass = 0.1;
constexpr Coordinate kNoSplit{1, 1, 1, 1};

struct Run {
  Solution solution;
  Timing timing;
  SolverReport report;
};

/// From making the solver on, so with the sub-grids' set-up and the move of the links.
Run run_solver(const BenchProblem& problem, const Field<double>& sources, const Coordinate& split) {
  const auto& recons = problem.settings.recons;
  const Recon recon = recons.empty() ? Recon::automatic : recons[0];
  const auto dirac = make_dirac(
      problem.gauge, problem.action({{"action", "mobius"}, {"mass", kSplitGridMass}}, recon));
  SolveOptions options{kTolerance};
  options.sloppy =
      problem.settings.precisions.empty() ? Precision::fixed16 : problem.settings.precisions[0];
  options.split = {split};
  const Interval interval(problem.geometry().communicator());
  Solver solver(*dirac, sources.vectors(), options);
  Solution solution = solver.solve(sources);
  const Timing timing = interval.per_call(1);
  if (!solution.converged) throw Error("a solve of the split-grid benchmark did not converge");
  return {std::move(solution), timing, solver.report()};
}

}  // namespace

std::vector<BenchResult> bench_split_grid(const Communicator& communicator,
                                          const BenchSettings& settings) {
  const char* variable = std::getenv("LATKO_SPLIT_GRID");
  require(!communicator.any(variable != nullptr && *variable != '\0'),
          "LATKO_SPLIT_GRID would override the layouts that this benchmark compares; unset it and "
          "use --split");
  BenchSettings chosen = settings;
  chosen.rhs = settings.rhs.value_or(kUsualSources);
  const BenchProblem problem(communicator, chosen, kUsualSplitExtent, mobius_slices(settings));
  FieldShape shape = problem.shape(Parity::all);
  shape.slices = 1;
  const Field<double> sources(problem.geometry(), shape, "sources");
  fill_z2_noise(sources, {2});

  // The first run also pays for loading kernels and for MPI's first contacts.
  run_solver(problem, sources.vector(0), kNoSplit);
  const Run whole = run_solver(problem, sources, kNoSplit);
  std::vector<Coordinate> splits = settings.split
                                       ? std::vector{*settings.split}
                                       : possible_splits(problem.geometry(), *chosen.rhs);
  splits.insert(splits.begin(), kNoSplit);

  std::vector<BenchResult> results;
  for (const Coordinate& split : splits) {
    const Run run = split == kNoSplit ? whole : run_solver(problem, sources, split);
    const double difference = relative_error(run.solution.x, whole.solution.x);
    if (!(difference < 1000 * kTolerance))
      throw Error(formatted("the split solution differs by {}", difference));
    const SolverReport& report = run.report;
    const double moving = communicator.max(report.split.seconds + report.join.seconds);
    const auto& iterations = run.solution.iterations;
    BenchResult result = problem.describe(
        "split-grid", report.sloppy,
        problem.wilson_recon(report.sloppy,
                             settings.recons.empty() ? Recon::automatic : settings.recons[0]),
        run.timing);
    result.parameters.emplace_back("split", split);
    result.details.insert(
        result.details.end(),
        {{"iterations", std::int64_t{*std::max_element(iterations.begin(), iterations.end())}},
         {"seconds_without_split", whole.timing.seconds},
         {"speedup", whole.timing.seconds / run.timing.seconds},
         {"move_seconds", moving},
         {"move_share", moving / run.timing.seconds},
         {"move_messages_per_rank", report.split.messages.count + report.join.messages.count},
         {"move_bytes_per_rank", report.split.messages.bytes + report.join.messages.bytes},
         {"difference", difference}});
    results.push_back(result);
  }
  return results;
}

}  // namespace latko::detail
