#include "lattice_handles.hpp"

using namespace latko;
using namespace latko::detail;

namespace {

SolveOptions translated(const latko_solve_options& given) {
  SolveOptions options;
  options.tolerance = or_default(given.tolerance, options.tolerance);
  options.reliable_delta = or_default(given.reliable_delta, options.reliable_delta);
  options.max_iterations = or_default(given.max_iterations, options.max_iterations);
  options.method = choice("method", given.method, {Krylov::cg, Krylov::bicgstab});
  options.sloppy = choice<std::optional<Precision>>(
      "sloppy", given.sloppy,
      {std::nullopt, Precision::float64, Precision::float32, Precision::fixed16});
  if (given.batch != 0) options.batch = given.batch;
  options.split.automatic = given.split[0] == -1;
  for (int mu = 0; mu < kDimensions && !options.split.automatic; ++mu)
    options.split.split[mu] = or_default(given.split[mu], 1);
  options.global_residual = given.global_residual != 0;
  require(given.reserved == 0, "'reserved' must be 0");
  check_solve_options(options);
  return options;
}

/// The operator's place for a solver, which is empty unless that was made for the same.
template <class Kind>
std::optional<Kind>& place_for(std::optional<Kind> KeptSolver::*kind, latko_dirac& dirac,
                               const latko_solve_options& options, int sources,
                               const Scalars& masses = {}) {
  KeptSolver& kept = dirac.solver;
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it has no padding, and a miss is safe.
  const bool has_options = std::memcmp(&kept.options, &options, sizeof options) == 0;
  if (!(kept.*kind && has_options && kept.sources == sources && kept.masses == masses)) kept.drop();
  kept.options = options;
  kept.sources = sources;
  kept.masses = masses;
  return kept.*kind;
}

void check_solutions(const std::vector<Field<double>>& x, const Field<double>& b) {
  for (std::size_t i = 0; i < x.size(); ++i) {
    require_shape("a solution", x[i], b.geometry(), b.shape());
    for (std::size_t j = 0; j < i; ++j)
      require(!x[i].overlaps(x[j]), "each solution needs a field of its own");
  }
}

struct Outcome {
  latko_solve_report report{0, 0, 0, 1, 0};
  bool converged = true;

  void add(double residual, int iterations) {
    report.true_residual = std::max(report.true_residual, residual);
    report.iterations = std::max(report.iterations, iterations);
  }

  /// The handle takes the solver's field, which saves a copy.
  void take(latko_field& x, const Solution& solution, const SolverReport& solver) {
    x.field = solution.x;
    converged = converged && solution.converged;
    report.sub_grids = static_cast<int>(volume_of(solver.split_grid));
    for (std::size_t v = 0; v < solution.iterations.size(); ++v)
      add(solution.true_residuals[v], solution.iterations[v]);
    for (const double residual : solution.slice_residuals)
      report.slice_residual = std::max(report.slice_residual, residual);
  }

  void deliver(const ReportWriter<latko_solve_report>& writer) const {
    writer.write(report);
    if (converged) return;
    throw ConvergenceError(
        formatted("the residual is still {}, and on the worst time slice {}, after {} iterations",
                  report.true_residual, report.slice_residual, report.iterations));
  }
};

}  // namespace

latko_status latko_solve(latko_field* x, latko_solve_report* report, latko_dirac* dirac,
                         const latko_field* b, const latko_solve_options* options) {
  return guarded(__func__, [&] {
    const ReportWriter writer(report);
    const latko_solve_options given = read_options(options);
    const Field<double> sources = field_of(b, "b");
    check_solutions({field_of(x, "x")}, sources);
    auto& solver =
        place_for(&KeptSolver::single, object_of(dirac, "dirac"), given, sources.vectors());
    if (!solver) solver.emplace(*dirac->dirac, sources.vectors(), translated(given));
    const Solution solution = solver->solve(sources);
    Outcome outcome;
    outcome.take(*x, solution, solver->report());
    outcome.deliver(writer);
  });
}

latko_status latko_solve_masses(latko_field* const x[], latko_solve_report* report,
                                latko_dirac* dirac, const latko_field* b, int count,
                                const double masses[], const latko_solve_options* options) {
  return guarded(__func__, [&] {
    const ReportWriter writer(report);
    const latko_solve_options given = read_options(options);
    const Field<double> sources = field_of(b, "b");
    check_solutions(fields_of(x, count, Parity::all), sources);
    auto* staggered = dynamic_cast<MultiMassOperator*>(object_of(dirac, "dirac").dirac.get());
    require(staggered != nullptr, "it is for staggered and HISQ operators");
    const Scalars list = list_of(masses, count, "masses");
    auto& solver = place_for(&KeptSolver::for_masses, *dirac, given, sources.vectors(), list);
    if (!solver) solver.emplace(*staggered, list, sources.vectors(), translated(given));
    const std::vector<Solution> solutions = solver->solve(sources);
    Outcome outcome;
    for (int i = 0; i < count; ++i) outcome.take(*x[i], solutions[i], solver->report());
    outcome.deliver(writer);
  });
}

latko_status latko_solve_shifts(latko_field* const x[], latko_solve_report* report,
                                latko_dirac* dirac, const latko_field* b, int count,
                                const double shifts[], const latko_solve_options* options) {
  return guarded(__func__, [&] {
    const ReportWriter writer(report);
    const latko_solve_options given = read_options(options);
    const SolveOptions chosen = translated(given);
    require(chosen.method == Krylov::cg && !chosen.batch && !chosen.split.automatic &&
                chosen.split.split == SplitChoice{}.split,
            "it takes no other method, no batch and no split");
    MixedOperator& m = object_of(dirac, "dirac").dirac->schur();
    const Parity parity = m.is_positive() ? Parity::even : Parity::odd;
    const Field<double> sources = field_of(b, "b").checkerboard(parity);
    const std::vector<Field<double>> solutions = fields_of(x, count, parity);
    check_solutions(solutions, sources);

    auto& solver = place_for(&KeptSolver::for_shifts, *dirac, given, sources.vectors());
    if (!solver) {
      solver.emplace(m.is_positive() ? m : dirac->solver.normal.emplace(m),
                     MultiShiftOptions{chosen.tolerance, chosen.max_iterations, chosen.sloppy,
                                       chosen.reliable_delta});
    }
    const MultiShiftResult result =
        solver->solve(solutions, sources, list_of(shifts, count, "shifts"));
    Outcome outcome;
    outcome.converged = result.converged;
    for (const ShiftResult& shift : result.shifts) {
      for (int v = 0; v < sources.vectors(); ++v)
        outcome.add(shift.true_residuals[v], shift.iterations[v] + shift.refinements[v]);
    }
    outcome.deliver(writer);
  });
}
