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
using detail::largest;
using detail::require;

/// Rounding in the inner precision feeds the low modes back in. Once the residual has fallen to
/// their level they slow the iteration again, so a pass ends there, and deflates anew.
double largest_fall(Precision sloppy, bool deflates) {
  if (!deflates || sloppy == Precision::float64) return detail::kLargestPassFall;
  return sloppy == Precision::float32 ? 1e-6 : 1e-4;
}

LinearOperator<double>& deflated(EvenOddOperator& dirac, LinearOperator<double>& normal) {
  return dirac.schur().is_positive() ? dirac.schur() : normal;
}

/// The sources of a batch on their way to the tolerance.
struct Batch {
  Field<double> x;
  Field<double> b;
  Field<double> defect;  // b − D x
  Scalars source_norms;
  Scalars defect_norms;
  std::vector<int> iterations;

  Scalars residuals() const {
    Scalars result(source_norms.size(), 0.0);
    for (std::size_t v = 0; v < result.size(); ++v) {
      if (!std::isfinite(defect_norms[v])) throw Error("the solution is not a finite number");
      result[v] = detail::relative_residual(defect_norms[v], source_norms[v]);
    }
    return result;
  }
};

}  // namespace

void check_solve_options(const SolveOptions& options) {
  detail::check_limits(options.tolerance, options.max_iterations, options.reliable_delta);
  require(options.batch.value_or(1) > 0, "a batch needs at least one source");
}

class Solver::State {
 public:
  State(EvenOddOperator& dirac, int sources, SolveOptions options)
      : dirac_(dirac), options_(std::move(options)) {
    check_solve_options(options_);

    charge("setup", report.setup,
           [&] { plan = detail::plan_solve(dirac, sources, 1, options_, report); });
    ++report.setup.calls;
    inner_.emplace(dirac, plan.split, options_.method, report);
    inner_->use_precision(options_.sloppy.value_or(Precision::float32));
    if (options_.sloppy && report.sloppy != *options_.sloppy) {
      report.notes.push_back(
          detail::concat("this operator is not to be had in ", name_of(*options_.sloppy),
                         " precision, so the iterations are in ", name_of(report.sloppy)));
    }
  }

  Solution solve(const Field<double>& sources) {
    const Geometry& geometry = dirac_.geometry();
    const int vectors = sources.vectors();
    const bool is_physical = sources.shape().slices == 1 && dirac_.shape(1).slices > 1;
    detail::require_shape("a solve", sources, geometry,
                          is_physical ? dirac_.physical_shape(vectors) : dirac_.shape(vectors));
    const Scalars norms = detail::finite_norms(sources);

    Solution solution{Field<double>(geometry, sources.shape(), "solution")};
    for (int first = 0; first < vectors; first += plan.batch) {
      const int count = std::min(plan.batch, vectors - first);
      const Field<double> given = sources.subset(first, count);
      const Field<double> wanted = solution.x.subset(first, count);
      Batch batch{wanted, given, {}, {}, {}, std::vector<int>(count, 0)};
      charge("solve", report.solve, [&] {
        if (is_physical) {
          batch.b = source_.get(geometry, dirac_.shape(count));
          batch.x = solution_.like(batch.b);
          set_zero(batch.x);
          dirac_.import_source(batch.b, given);
        }
        batch.defect = defect_.like(batch.b);
        copy(batch.defect, batch.b);
        batch.source_norms = batch.defect_norms =
            is_physical ? norm2(batch.b)
                        : Scalars(norms.begin() + first, norms.begin() + first + count);
      });
      converge(batch);
      if (is_physical)
        charge("solve", report.solve, [&] { dirac_.export_solution(wanted, batch.x); });
      ++report.solve.calls;
      solution.iterations.insert(solution.iterations.end(), batch.iterations.begin(),
                                 batch.iterations.end());
      for (const double residual : batch.residuals()) solution.true_residuals.push_back(residual);
    }
    solution.converged = largest(solution.true_residuals) <= options_.tolerance;
    return solution;
  }

  detail::SolvePlan plan{};
  SolverReport report;

 private:
  void converge(Batch& batch) {
    for (double previous = HUGE_VAL;;) {
      const bool stalled = correct(batch);
      const double worst = largest(batch.residuals());
      if (worst <= options_.tolerance || largest(batch.iterations) >= options_.max_iterations)
        return;
      if (stalled || worst > detail::kLeastGain * previous) {
        if (report.sloppy == Precision::float64) return;
        const Precision failed = report.sloppy;
        inner_->use_precision(detail::next_above(failed));
        report.notes.push_back(
            detail::concat(name_of(failed), " precision stalled at a residual of ", worst,
                           " after ", largest(batch.iterations),
                           " iterations, so the solver moved up to ", name_of(report.sloppy)));
      }
      previous = worst;
    }
  }

  /// One pass: solves for the defect, and recomputes it. Returns whether the inner precision
  /// stalled.
  bool correct(Batch& batch) {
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

    const KrylovResult result = inner_->solve(z, r, control_for(batch));
    report.reliable_updates += result.reliable_updates;
    for (int v = 0; v < z.vectors(); ++v) batch.iterations[v] += result.iterations[v];

    charge("solve", report.solve, [&] {
      if (!low_part.empty()) axpby(z, 1, low_part, 1);
      dirac_.reconstruct(batch.x, z, batch.b);
      dirac_.apply(batch.defect, batch.x, Dagger::no);
      axpby(batch.defect, 1, batch.b, -1);
      norm2(batch.defect_norms, batch.defect);
    });
    return result.stalled;
  }

  KrylovControl control_for(const Batch& batch) const {
    const int done = largest(batch.iterations);
    const double fall = largest_fall(report.sloppy, options_.deflation.has_value());
    KrylovControl control{batch.residuals(), options_.max_iterations - done,
                          options_.reliable_delta};
    double loosest = 0;
    for (std::size_t v = 0; v < control.targets.size(); ++v) {
      const double aim = std::max(detail::kMargin * options_.tolerance, fall * control.targets[v]);
      control.targets[v] = aim * aim * batch.source_norms[v];
      loosest = std::max(loosest, aim);
    }
    if (options_.on_progress) {
      control.on_iteration = [this, done, loosest](int iteration, double excess) {
        options_.on_progress({done + iteration, excess * loosest});
      };
    }
    return control;
  }

  EvenOddOperator& dirac_;
  SolveOptions options_;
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
