#include <algorithm>

#include "objects.hpp"

namespace latko::python {
namespace {

using OnProgress = std::optional<std::function<void(int, double)>>;

struct SolveResult {
  HeldField x;
  bool converged;
  std::vector<int> iterations;
  Scalars true_residuals;
  Scalars slice_residuals;
  SolverReport report;
};

/// A Solver, with all that it refers to.
class KeptSolver {
 public:
  KeptSolver(HeldDirac dirac, int sources, SolveOptions options)
      : dirac_(std::move(dirac)), solver_(*dirac_->op, sources, reporting(std::move(options))) {}

  /// One for each mass.
  std::vector<SolveResult> solve(const HeldField& sources, const std::optional<HeldField>& guess,
                                 bool for_masses, const OnProgress& on_progress) {
    require(!progress_->is_solving, "a Solver cannot be called from within its own solve");
    *progress_ = {true, callback(on_progress)};
    const std::shared_ptr<void> at_the_end(nullptr, [&](void* /*nothing*/) { *progress_ = {}; });
    const std::vector<Solution> solutions =
        for_masses
            ? solver_.solve_all(sources->field)
            : std::vector{solver_.solve(sources->field, guess ? (*guess)->field : Field<double>())};
    std::vector<SolveResult> results;
    results.reserve(solutions.size());
    for (const Solution& found : solutions) {
      results.push_back({HeldField({found.x, sources->origin}), found.converged, found.iterations,
                         found.true_residuals, found.slice_residuals, solver_.report()});
    }
    return results;
  }

  const Solver& solver() const { return solver_; }

 private:
  struct Progress {
    bool is_solving = false;
    std::function<void(int, double)> tell = nullptr;
  };

  SolveOptions reporting(SolveOptions options) const {
    options.on_progress = [progress = progress_.get()](const SolveProgress& at) {
      if (progress->tell) progress->tell(at.iteration, at.residual);
    };
    return options;
  }

  HeldDirac dirac_;
  std::unique_ptr<Progress> progress_ = std::make_unique<Progress>();
  Solver solver_;
};
using HeldSolver = Held<KeptSolver>;

template <class Result>
void require_converged(const SolveResult& found, const Result& result) {
  if (found.converged) return;
  const auto largest = [](const auto& list) { return *std::max_element(list.begin(), list.end()); };
  raise_with_result(
      "ConvergenceError",
      formatted("the residual is still {}, and on the worst time slice {}, after {} iterations",
                largest(found.true_residuals), largest(found.slice_residuals),
                largest(found.iterations)),
      result);
}

SolveResult solve_for_one_mass(KeptSolver& solver, const HeldField& sources,
                               const std::optional<HeldField>& guess,
                               const OnProgress& on_progress) {
  SolveResult result = solver.solve(sources, guess, false, on_progress).at(0);
  require_converged(result, result);
  return result;
}

std::vector<SolveResult> solve_for_all_masses(KeptSolver& solver, const HeldField& sources,
                                              const OnProgress& on_progress) {
  std::vector<SolveResult> results = solver.solve(sources, std::nullopt, true, on_progress);
  for (const SolveResult& found : results) require_converged(found, results);
  return results;
}

SolveOptions solve_options(double tolerance, int max_iterations, const std::string& method,
                           const std::optional<std::string>& sloppy, double reliable_delta,
                           std::optional<int> batch,
                           const std::variant<Coordinate, std::string>& split, bool global_residual,
                           int restart, const std::optional<HeldMultigrid>& multigrid,
                           const std::optional<HeldModes>& deflation) {
  SolveOptions options{tolerance, max_iterations, choice("method", method, method_names())};
  if (sloppy) options.sloppy = choice("sloppy", *sloppy, precision_names());
  options.reliable_delta = reliable_delta;
  options.batch = batch;
  const auto* word = std::get_if<std::string>(&split);
  options.split = word != nullptr ? SplitChoice::parse("'split'", *word)
                                  : SplitChoice{std::get<Coordinate>(split)};
  options.global_residual = global_residual;
  options.restart = restart;
  if (multigrid) options.multigrid = **multigrid;
  if (deflation) options.deflation = **deflation;
  return options;
}

/// Binds all that takes the arguments of `options_of`, whose `names` follow its own.
template <class... Options, class... Names>
void bind_with_options(nb::module_& module, nb::class_<HeldSolver>& solver,
                       SolveOptions (*options_of)(Options...), const Names&... names) {
  solver.def(
      "__init__",
      [options_of](HeldSolver* self, const HeldDirac& dirac, int sources,
                   const std::optional<Scalars>& masses, Options... given) {
        SolveOptions options = options_of(given...);
        options.masses = masses.value_or(Scalars());
        new (self) HeldSolver({dirac, sources, options});
      },
      "dirac"_a, "sources"_a, nb::kw_only(), "masses"_a = nb::none(), names..., Guarded(),
      "Chooses its layout and its batch for sets of so many sources. The options are those of "
      "solve.");
  module.def(
      "solve",
      [options_of](const HeldDirac& dirac, const HeldField& sources,
                   const std::optional<HeldField>& guess, const OnProgress& on_progress,
                   Options... given) {
        KeptSolver once(dirac, sources->field.vectors(), options_of(given...));
        return solve_for_one_mass(once, sources, guess, on_progress);
      },
      "dirac"_a, "sources"_a, nb::kw_only(), "guess"_a = nb::none(), "on_progress"_a = nb::none(),
      names..., Guarded(),
      "Solves D x = b for each source, to `tolerance` in the true residual.\n\n"
      "`method` is 'auto', 'cg', 'bicgstab', 'gcr' or 'multigrid', and `sloppy` is the precision "
      "of the iterations: 'double', 'single' or 'half'. "
      "`on_progress` gets each iteration's number and residual. A solve that misses its tolerance "
      "raises a ConvergenceError, whose `result` is the last iterate.");
  module.def(
      "solve_masses",
      [options_of](const HeldDirac& dirac, const HeldField& sources, const Scalars& masses,
                   const OnProgress& on_progress, Options... given) {
        require(!masses.empty(), "a multi-mass solve needs at least one mass");
        SolveOptions options = options_of(given...);
        options.masses = masses;
        KeptSolver once(dirac, sources->field.vectors(), options);
        return solve_for_all_masses(once, sources, on_progress);
      },
      "dirac"_a, "sources"_a, "masses"_a, nb::kw_only(), "on_progress"_a = nb::none(), names...,
      Guarded(),
      "A solution for each mass of staggered or HISQ fermions, by multi-shift CG. The options are "
      "those of solve.");
}

}  // namespace

void bind_solves(nb::module_& module) {
  record<SolverReport>(module, "SolverReport", "What a solver has done so far, in all its solves.")
      .def_prop_ro(
          "method", [](const SolverReport& self) { return name_of(self.method); },
          "That which was used in the end.")
      .def_prop_ro("sloppy", [](const SolverReport& self) { return name_of(self.sloppy); })
      .def_prop_ro("setup_seconds", [](const SolverReport& self) { return self.setup.seconds; })
      .def_prop_ro("solve_seconds", [](const SolverReport& self) { return self.solve.seconds; })
      .def_ro("split", &SolverReport::split_grid)
      .def_ro("levels", &SolverReport::levels, "The coarse ones of multigrid.")
      .def_ro("reliable_updates", &SolverReport::reliable_updates)
      .def_ro("notes", &SolverReport::notes);
  record<SolveResult>(module, "Solution",
                      "The solutions x, and for each source how it was reached.")
      .def_ro("x", &SolveResult::x)
      .def_ro("converged", &SolveResult::converged)
      .def_ro("iterations", &SolveResult::iterations)
      .def_ro("true_residuals", &SolveResult::true_residuals, "|b − D x| / |b|.")
      .def_ro("slice_residuals", &SolveResult::slice_residuals,
              "The same on the worst time slice, relative to x there.")
      .def_ro("report", &SolveResult::report);
  auto solver = record<HeldSolver>(
      module, "Solver",
      "Keeps its work fields and any multigrid set-up from one solve to the next.");
  solver
      .def(
          "solve",
          [](const HeldSolver& self, const HeldField& sources,
             const std::optional<HeldField>& guess, const OnProgress& on_progress) {
            return solve_for_one_mass(*self, sources, guess, on_progress);
          },
          "sources"_a, nb::kw_only(), "guess"_a = nb::none(), "on_progress"_a = nb::none(),
          Guarded(), "As latko.solve.")
      .def(
          "solve_all",
          [](const HeldSolver& self, const HeldField& sources, const OnProgress& on_progress) {
            return solve_for_all_masses(*self, sources, on_progress);
          },
          "sources"_a, nb::kw_only(), "on_progress"_a = nb::none(), Guarded(),
          "A solution for each of its masses.")
      .def_prop_ro(
          "batch",
          [](const HeldSolver& self) { return guarded([&] { return self->solver().batch(); }); },
          "The sources that it solves at once.")
      .def_prop_ro(
          "multigrid",
          [](const HeldSolver& self) {
            const Call call;
            const std::shared_ptr<Multigrid> set_up = self->solver().multigrid();
            return set_up ? std::optional(HeldMultigrid(set_up)) : std::nullopt;
          },
          "The set-up that it uses, for other solves to share.");
  const SolveOptions usual;
  bind_with_options(
      module, solver, solve_options, "tolerance"_a = usual.tolerance,
      "max_iterations"_a = usual.max_iterations, "method"_a = name_in(method_names(), usual.method),
      "sloppy"_a = nb::none(), "reliable_delta"_a = usual.reliable_delta, "batch"_a = nb::none(),
      "split"_a = usual.split.split, "global_residual"_a = usual.global_residual,
      "restart"_a = usual.restart, "multigrid"_a = nb::none(), "deflation"_a = nb::none());
}

}  // namespace latko::python
