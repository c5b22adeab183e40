#include <latko/solvers/solve.hpp>

#include <algorithm>
#include <cmath>

#include "passes.hpp"
#include "phase_timer.hpp"
#include "schur_solver.hpp"
#include "solve_plan.hpp"

namespace latko {
namespace {

using detail::charge;
using detail::require;

/// Rounding in the inner precision feeds the low modes back in. Once the residual has fallen to
/// their level they slow the iteration again, so a pass ends there, and deflates anew. That loses
/// the Krylov space, which costs more than it gains unless the modes span a good part of the
/// spectrum.
double largest_fall(Precision sloppy, const std::optional<Eigenpairs>& modes) {
  const bool is_worth_it =
      modes && modes->values.size() >= 4 && modes->values.back() > 3 * modes->values.front();
  if (!is_worth_it || sloppy == Precision::float64) return detail::kLargestPassFall;
  return sloppy == Precision::float32 ? 1e-6 : 1e-4;
}

LinearOperator<double>& deflated(EvenOddOperator& dirac, LinearOperator<double>& normal) {
  return dirac.schur().is_positive() ? dirac.schur() : normal;
}

/// The fields of a batch.
struct Batch {
  Field<double> quarks;  // the caller's solutions
  Field<double> x;       // the same, or their five-dimensional form
  Field<double> b;
  Field<double> defect = {};  // b − D x
};

}  // namespace

double slice_tolerance(double tolerance, int times) {
  // Errors add up along time. A correlator's is up to about T / 10 times the slice residual.
  return std::max(tolerance, std::min(2e4 * tolerance / std::max(times, 16), 1e-2));
}

void check_solve_options(const SolveOptions& options) {
  detail::check_limits(options.tolerance, options.max_iterations, options.reliable_delta);
  require(options.batch.value_or(1) > 0, "a batch needs at least one source");
}

class Solver::State {
 public:
  State(EvenOddOperator& dirac, int sources, SolveOptions options)
      : dirac_(dirac), options_(std::move(options)) {
    check_solve_options(options_);
    if (options_.deflation && options_.method == Krylov::bicgstab && !dirac.schur().is_positive()) {
      // The modes are singular vectors of M, so BiCGStab's steps bring them back in.
      options_.deflation.reset();
      report.notes.emplace_back(
          "these low modes can slow BiCGStab, so it runs without them; CG gains from them");
    }

    charge("setup", report.setup,
           [&] { plan = detail::plan_solve(dirac, sources, 1, options_, report); });
    ++report.setup.calls;
    inner_.emplace(grids_.emplace(dirac, plan.split, report), options_, report);
    inner_->use_precision(options_.sloppy.value_or(Precision::float32));
    if (options_.sloppy && report.sloppy != *options_.sloppy) {
      report.notes.push_back(detail::formatted(
          "this operator is not to be had in {} precision, so the iterations are in {}",
          name_of(*options_.sloppy), name_of(report.sloppy)));
    }
  }

  Solution solve(const Field<double>& sources) {
    const Geometry& geometry = dirac_.geometry();
    const int vectors = sources.vectors();
    const bool is_physical = sources.shape().slices == 1 && dirac_.shape(1).slices > 1;
    detail::require_shape("a solve", sources, geometry,
                          is_physical ? dirac_.physical_shape(vectors) : dirac_.shape(vectors));
    const Scalars norms = detail::finite_norms(sources);

    Solution solution{Field<double>(geometry, sources.shape(), "solution"), true};
    for (int first = 0; first < vectors; first += plan.batch) {
      const int count = std::min(plan.batch, vectors - first);
      const Field<double> given = sources.subset(first, count);
      Batch batch{solution.x.subset(first, count), solution.x.subset(first, count), given};
      Scalars source_norms(norms.begin() + first, norms.begin() + first + count);
      charge("solve", report.solve, [&] {
        if (is_physical) {
          batch.b = source_.get(geometry, dirac_.shape(count));
          batch.x = solution_.like(batch.b);
          set_zero(batch.x);
          dirac_.import_source(batch.b, given);
          source_norms = detail::finite_norms(batch.b);
        }
        batch.defect = defect_.like(batch.b);
        copy(batch.defect, batch.b);
      });
      detail::Defects defects(options_, source_norms);
      std::vector<int> iterations(count, 0);
      inner_->converge(
          defects, batch.defect, iterations,
          [&] { return largest_fall(report.sloppy, options_.deflation); },
          [&](const KrylovControl& control) { return correct(batch, defects, control); });
      ++report.solve.calls;
      solution.iterations.insert(solution.iterations.end(), iterations.begin(), iterations.end());
      defects.report_to(solution);
    }
    return solution;
  }

  detail::SolvePlan plan{};
  SolverReport report;

 private:
  /// One pass: solves for the defect, and recomputes it.
  KrylovResult correct(const Batch& batch, detail::Defects& defects, const KrylovControl& control) {
    const Field<double> r = batch.defect.odd();
    const Field<double> z = schur_solution_.like(r);
    Field<double> low_part;
    charge("solve", report.solve, [&] {
      dirac_.reduce_source(batch.defect);
      if (!options_.deflation) return;
      // The even half of the defect is free from here on.
      low_part = batch.defect.even().reused_as(Parity::odd);
      const bool is_positive = dirac_.schur().is_positive();
      apply_low_mode_inverse(is_positive ? low_part : z, *options_.deflation, r);
      if (!is_positive) dirac_.schur().apply(low_part, z, Dagger::yes);
      dirac_.schur().apply(z, low_part, Dagger::no);
      axpby(r, -1, z, 1);
    });

    KrylovResult result = inner_->solve(z, r, control);

    charge("solve", report.solve, [&] {
      if (!low_part.empty()) axpby(z, 1, low_part, 1);
      for (int v = 0; v < z.vectors(); ++v) detail::scale_vector(z.vector(v), defects.units()[v]);
      dirac_.reconstruct(batch.x, z, batch.b);
      if (!batch.quarks.overlaps(batch.x)) dirac_.export_solution(batch.quarks, batch.x);
      dirac_.apply(batch.defect, batch.x, Dagger::no);
      axpby(batch.defect, 1, batch.b, -1);
      defects.measure(batch.defect, batch.x, batch.quarks);
    });
    return result;
  }

  EvenOddOperator& dirac_;
  SolveOptions options_;
  std::optional<detail::SubGrids> grids_;
  std::optional<detail::SchurSolver> inner_;
  detail::Scratch<double> source_;
  detail::Scratch<double> solution_;
  detail::Scratch<double> defect_;
  detail::Scratch<double> schur_solution_;
};

Eigenpairs low_modes(EvenOddOperator& dirac, const LanczosOptions& options) {
  NormalOperator<double> normal(dirac.schur(), Dagger::yes);
  return lowest_eigenpairs(deflated(dirac, normal), dirac.geometry(), dirac.schur_shape(1),
                           options);
}

double measure_low_modes(Eigenpairs& pairs, EvenOddOperator& dirac) {
  NormalOperator<double> normal(dirac.schur(), Dagger::yes);
  return measure_eigenpairs(pairs, deflated(dirac, normal));
}

Solver::Solver(EvenOddOperator& dirac, int sources, SolveOptions options)
    : state_(std::make_unique<State>(dirac, sources, std::move(options))) {}
Solver::Solver(Solver&& other) noexcept = default;
Solver::~Solver() = default;

Solution Solver::solve(const Field<double>& sources) { return state_->solve(sources); }
int Solver::batch() const { return state_->plan.batch; }
const SolverReport& Solver::report() const { return state_->report; }

}  // namespace latko
