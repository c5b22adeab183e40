// Times the set-up of multigrid, and a solve for a propagator with it.

#include <algorithm>

#include <latko/solvers/solve.hpp>

#include "bench_cases.hpp"

namespace latko::detail {

std::vector<BenchResult> bench_multigrid(const Communicator& communicator,
                                         const BenchSettings& settings) {
  constexpr int kExtent = kOnGpu ? 24 : 8;
  constexpr double kSolvedTo = 1e-10;
  BenchSettings chosen = settings;
  chosen.rhs = settings.rhs.value_or(12);
  const BenchProblem problem(communicator, chosen, kExtent, 1);
  // The usual mass is light on the smooth field.
  ActionValues own{{"action", "clover"}, {"mass", -0.2}, {"csw", 1.0}};
  if (settings.fermions.count("kappa") > 0) own.erase("mass");
  for (const char* key : {"mass", "kappa", "csw"}) {
    if (settings.fermions.count(key) > 0) own[key] = settings.fermions.at(key);
  }
  const Recon recon = settings.recons.empty() ? Recon::automatic : settings.recons[0];
  const Action action = problem.action(own, recon);
  const auto dirac = make_dirac(problem.gauge, action);
  const Field<double> sources = problem.noise(Parity::all, 2);

  // The first of each also pays for tuning, and for the work fields.
  SolveOptions options{kSolvedTo};
  options.method = Krylov::multigrid;
  options.multigrid = std::make_shared<Multigrid>(*dirac);
  const Interval setting_up(communicator);
  options.multigrid->restart(dirac->schur());
  const Timing set_up = setting_up.per_call(1);
  options.multigrid->release_work_fields();
  Solver solver(*dirac, sources.vectors(), options);
  solver.solve(sources);
  const Interval solving(communicator);
  const Solution solution = solver.solve(sources);
  const Timing timing = solving.per_call(1);

  const double residual =
      *std::max_element(solution.true_residuals.begin(), solution.true_residuals.end());
  if (!solution.converged)
    throw Error(formatted("the multigrid benchmark's solve stopped at a residual of {}", residual));
  BenchResult result = problem.describe("multigrid", Precision::float32,
                                        problem.wilson_recon(Precision::float32, recon), timing);
  add_parameters(result, action, {"mass", "csw"});
  const auto& iterations = solution.iterations;
  result.details.insert(
      result.details.begin(),
      {{"error", residual},
       {"setup_seconds", set_up.seconds},
       {"iterations", std::int64_t{*std::max_element(iterations.begin(), iterations.end())}},
       {"levels", static_cast<std::int64_t>(solver.report().levels.size()) + 1}});
  return {result};
}

}  // namespace latko::detail
