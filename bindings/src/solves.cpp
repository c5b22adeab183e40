#include "lattice_handles.hpp"

using namespace latko;
using namespace latko::detail;

namespace {

// In the order of their constants.
constexpr std::initializer_list<Krylov> kMethods{Krylov::automatic, Krylov::bicgstab, Krylov::gcr,
                                                 Krylov::cg, Krylov::multigrid};

std::shared_ptr<Multigrid> multigrid_of(const latko_solve_options& given) {
  return given.multigrid == nullptr ? nullptr : object_of(given.multigrid, "multigrid").multigrid;
}

std::shared_ptr<const Eigenpairs> deflation_of(const latko_solve_options& given) {
  return given.deflation == nullptr ? nullptr : object_of(given.deflation, "deflation").pairs;
}

int constant_of(Precision sloppy) {
  if (sloppy == Precision::fixed16) return LATKO_HALF;
  return sloppy == Precision::float64 ? LATKO_DOUBLE : LATKO_SINGLE;
}

SolveOptions translated(const latko_solve_options& given) {
  SolveOptions options;
  options.tolerance = or_default(given.tolerance, options.tolerance);
  options.reliable_delta = or_default(given.reliable_delta, options.reliable_delta);
  options.max_iterations = or_default(given.max_iterations, options.max_iterations);
  options.method = choice("method", given.method, kMethods);
  options.sloppy = choice<std::optional<Precision>>(
      "sloppy", given.sloppy,
      {std::nullopt, Precision::float64, Precision::float32, Precision::fixed16});
  if (given.batch != 0) options.batch = given.batch;
  options.split.automatic = given.split[0] == -1;
  for (int mu = 0; mu < kDimensions && !options.split.automatic; ++mu)
    options.split.split[mu] = or_default(given.split[mu], 1);
  options.global_residual = given.global_residual != 0;
  options.multigrid = multigrid_of(given);
  if (const auto modes = deflation_of(given)) options.deflation = *modes;
  check_solve_options(options);
  return options;
}

/// The operator's solver, or null unless that was made for the same purpose.
template <class Kind>
Kind* kept_solver(latko_dirac& dirac, latko_solve_options options, int sources,
                  const Scalars& masses = {}) {
  options.has_guess = 0;
  // The options have no padding, and a miss is safe.
  const decltype(dirac.purpose) purpose(
      std::string(reinterpret_cast<const char*>(&options), sizeof options), sources, masses,
      multigrid_of(options), deflation_of(options));
  if (dirac.purpose != purpose) dirac.solver.emplace<std::monostate>();
  dirac.purpose = purpose;
  return std::get_if<Kind>(&dirac.solver);
}

void check_solutions(const std::vector<Field<double>>& x, const Field<double>& b) {
  for (std::size_t i = 0; i < x.size(); ++i) {
    require_shape("a solution", x[i], b.geometry(), b.shape());
    for (std::size_t j = 0; j < i; ++j)
      require(!x[i].overlaps(x[j]), "each solution needs a field of its own");
  }
}

struct Outcome {
  latko_solve_report report{0, 0, 0, 1, 0, LATKO_CG, 0};
  bool converged = true;

  void add(double residual, int iterations) {
    report.true_residual = std::max(report.true_residual, residual);
    report.iterations = std::max(report.iterations, iterations);
  }

  /// The handle takes the solver's field, which saves a copy.
  void take(latko_field& x, const Solution& solution, const SolverReport& solver) {
    x.field = solution.x;
    converged = converged && solution.converged;
    report.method = static_cast<int>(std::find(kMethods.begin(), kMethods.end(), solver.method) -
                                     kMethods.begin());
    report.sloppy = constant_of(solver.sloppy);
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

/// One solution for each mass, or without masses for the operator's own.
void solve_into(latko_field* const* x, latko_solve_report* report, latko_dirac* handle,
                const latko_field* b, const Scalars& masses, const latko_solve_options* options) {
  const ReportWriter writer(report);
  const latko_solve_options given = read_options(options);
  const Field<double> sources = field_of(b, "b");
  const int count = std::max(1, static_cast<int>(masses.size()));
  check_solutions(fields_of(x, count, Parity::all), sources);
  require(given.has_guess == 0 || masses.empty(), "multi-shift CG takes no guess");
  latko_dirac& dirac = object_of(handle, "dirac");
  auto* solver = kept_solver<Solver>(dirac, given, sources.vectors(), masses);
  if (solver == nullptr) {
    SolveOptions chosen = translated(given);
    chosen.masses = masses;
    solver = &dirac.solver.emplace<Solver>(*dirac.dirac, sources.vectors(), chosen);
  }
  const std::vector<Solution> solutions = given.has_guess != 0
                                              ? std::vector{solver->solve(sources, x[0]->field)}
                                              : solver->solve_all(sources);
  Outcome outcome;
  for (int i = 0; i < count; ++i) outcome.take(*x[i], solutions[i], solver->report());
  outcome.deliver(writer);
}

}  // namespace

latko_status latko_solve(latko_field* x, latko_solve_report* report, latko_dirac* dirac,
                         const latko_field* b, const latko_solve_options* options) {
  return guarded(__func__, [&] {
    object_of(x, "x");
    solve_into(&x, report, dirac, b, {}, options);
  });
}

latko_status latko_solve_masses(latko_field* const x[], latko_solve_report* report,
                                latko_dirac* dirac, const latko_field* b, int count,
                                const double masses[], const latko_solve_options* options) {
  return guarded(__func__, [&] {
    require(count > 0, "'count' must be positive, not {}", count);
    solve_into(x, report, dirac, b, list_of(masses, count, "masses"), options);
  });
}

latko_status latko_solve_shifts(latko_field* const x[], latko_solve_report* report,
                                latko_dirac* dirac, const latko_field* b, int count,
                                const double shifts[], const latko_solve_options* options) {
  return guarded(__func__, [&] {
    const ReportWriter writer(report);
    const latko_solve_options given = read_options(options);
    const SolveOptions chosen = translated(given);
    require((chosen.method == Krylov::cg || chosen.method == Krylov::automatic) &&
                !chosen.multigrid && !chosen.deflation && !chosen.batch &&
                !chosen.split.automatic && chosen.split.split == SplitChoice{}.split &&
                given.has_guess == 0,
            "it takes no other method, no deflation, no guess, no batch and no split");
    MixedOperator& m = object_of(dirac, "dirac").dirac->schur();
    const Parity parity = m.is_positive() ? Parity::even : Parity::odd;
    const Field<double> sources = field_of(b, "b").checkerboard(parity);
    const std::vector<Field<double>> solutions = fields_of(x, count, parity);
    check_solutions(solutions, sources);

    auto* solver = kept_solver<MultiShiftSolver>(*dirac, given, sources.vectors());
    if (solver == nullptr) {
      solver = &dirac->solver.emplace<MultiShiftSolver>(
          m.is_positive() ? m : dirac->normal.emplace(m),
          MultiShiftOptions{chosen.tolerance, chosen.max_iterations, chosen.sloppy,
                            chosen.reliable_delta});
    }
    const MultiShiftResult result =
        solver->solve(solutions, sources, list_of(shifts, count, "shifts"));
    Outcome outcome;
    outcome.converged = result.converged;
    outcome.report.sloppy = constant_of(result.sloppy);
    for (const ShiftResult& shift : result.shifts) {
      for (int v = 0; v < sources.vectors(); ++v)
        outcome.add(shift.true_residuals[v], shift.iterations[v] + shift.refinements[v]);
    }
    outcome.deliver(writer);
  });
}
