#include <latko/solvers/multi_mass.hpp>

#include <latko/solvers/multi_shift.hpp>

#include "passes.hpp"
#include "phase_timer.hpp"
#include "schur_solver.hpp"
#include "solve_plan.hpp"

namespace latko {
namespace {

using detail::charge;
using detail::require;

// Leaves room for the rounding of the last step, from y to x.
constexpr double kShareOfTolerance = 0.9;

// What a sub-grid tells of each source: these, and then the iterations of each mass.
enum { kUpdates, kPrecision, kFirstMass };

}  // namespace

class MultiMassSolver::State {
 public:
  State(MultiMassOperator& dirac, Scalars masses, int sources, SolveOptions options)
      : dirac_(dirac),
        masses_(std::move(masses)),
        options_(std::move(options)),
        y_(masses_.size()) {
    check_solve_options(options_);
    require(!masses_.empty(), "a multi-mass solve needs at least one mass");
    require(
        options_.method != Krylov::bicgstab && !options_.deflation,
        "several masses are solved by multi-shift CG, so neither BiCGStab nor deflation applies");
    for (const double mass : masses_) shifts_.push_back(dirac.shift_for(mass));
    charge("setup", report.setup, [&] {
      plan = detail::plan_solve(dirac, sources, static_cast<int>(masses_.size()), options_, report);
    });
    ++report.setup.calls;

    MultiShiftOptions inner{kShareOfTolerance * options_.tolerance, options_.max_iterations,
                            options_.sloppy, options_.reliable_delta};
    if (options_.on_progress) {
      inner.on_iteration = [this](int iteration, double excess) {
        options_.on_progress({iteration, excess * options_.tolerance});
      };
    }
    grids_.emplace(dirac, plan.split, report);
    grids_->set_up([&] { solver_.emplace(grids_->schur(), inner); });
    refiner_.emplace(*grids_, options_, report);
    report.sloppy = Precision::fixed16;
  }

  std::vector<Solution> solve(const Field<double>& sources) {
    const int vectors = sources.vectors();
    detail::require_shape("a solve", sources, dirac_.geometry(), dirac_.shape(vectors));
    const Scalars norms = detail::finite_norms(sources);
    std::vector<Solution> solutions(masses_.size());
    for (Solution& solution : solutions) {
      solution = {Field<double>(dirac_.geometry(), sources.shape(), "solution"), true,
                  std::vector<int>(vectors, 0)};
    }
    for (int first = 0; first < vectors; first += plan.batch) {
      const Field<double> b = sources.subset(first, std::min(plan.batch, vectors - first));
      for (const Parity parity : {Parity::even, Parity::odd})
        solve_for_y(solutions, b, first, parity);
      for (std::size_t i = 0; i < masses_.size(); ++i)
        finish(solutions[i], i, b, first,
               {norms.begin() + first, norms.begin() + first + b.vectors()});
      ++report.solve.calls;
    }
    return solutions;
  }

  detail::SolvePlan plan{};
  SolverReport report;

 private:
  void solve_for_y(std::vector<Solution>& solutions, const Field<double>& b, int first,
                   Parity parity) {
    std::vector<Field<double>> y;
    y.reserve(y_.size());
    for (detail::Scratch<double>& memory : y_) y.push_back(memory.like(b).checkerboard(parity));
    const auto solve_share = [&](const std::vector<Field<double>>& x, const Field<double>& part,
                                 int /*first*/) {
      const MultiShiftResult result = solver_->solve(x, part, shifts_);
      Scalars numbers;
      for (int v = 0; v < part.vectors(); ++v) {
        numbers.push_back(v == 0 ? result.reliable_updates : 0);
        numbers.push_back(static_cast<int>(result.sloppy));
        for (const ShiftResult& shift : result.shifts)
          numbers.push_back(shift.iterations[v] + shift.refinements[v]);
      }
      return numbers;
    };
    const int each = kFirstMass + static_cast<int>(masses_.size());
    const Scalars numbers = grids_->run(y, b.checkerboard(parity), each, solve_share);
    auto source = numbers.begin();
    for (int v = 0; v < b.vectors(); ++v, source += each) {
      report.reliable_updates += static_cast<int>(source[kUpdates]);
      report.sloppy =
          std::max(report.sloppy, static_cast<Precision>(static_cast<int>(source[kPrecision])));
      auto iterations = source + kFirstMass;
      for (Solution& solution : solutions)
        solution.iterations[first + v] += static_cast<int>(*iterations++);
    }
  }

  /// Takes mass i from y to x, and refines that by itself where it is not yet right.
  void finish(Solution& solution, std::size_t i, const Field<double>& b, int first,
              const Scalars& source_norms) {
    const Field<double> x = solution.x.subset(first, b.vectors());
    const Field<double> defect = y_[i].like(b);
    detail::Defects defects(options_, source_norms);
    const auto measure = [&] {
      dirac_.apply_at(masses_[i], defect, x, Dagger::no);
      axpby(defect, 1, b, -1);
      defects.measure(defect, x, x);
    };
    charge("solve", report.solve, [&] {
      dirac_.apply_at(masses_[i], x, y_[i].like(b), Dagger::yes);
      measure();
    });

    const auto correct = [&](const KrylovControl& control) {
      const Field<double> y = correction_.like(b);
      KrylovResult result = solve_shifted(y, defect, shifts_[i], control);
      charge("solve", report.solve, [&] {
        dirac_.apply_at(masses_[i], defect, y, Dagger::yes);
        axpy(x, {defects.units().begin(), defects.units().end()}, defect);
        measure();
      });
      return result;
    };
    const auto own = solution.iterations.begin() + first;
    std::vector<int> iterations(own, own + b.vectors());
    if (detail::largest(iterations) < options_.max_iterations)
      refiner_->converge(
          defects, defect, iterations, [] { return detail::kLargestPassFall; }, correct);
    std::copy(iterations.begin(), iterations.end(), own);
    defects.report_to(solution);
  }

  /// (M + shift) y = r on both checkerboards, which share the target and the iteration limit.
  KrylovResult solve_shifted(const Field<double>& y, const Field<double>& r, double shift,
                             KrylovControl control) {
    control.shifts.assign(r.vectors(), shift);
    for (double& target : control.targets) target /= 2;
    KrylovResult result = refiner_->solve(y.even(), r.even(), control);
    control.max_iterations -= detail::largest(result.iterations);
    const KrylovResult odd = refiner_->solve(y.odd(), r.odd(), control);
    for (int v = 0; v < r.vectors(); ++v) result.iterations[v] += odd.iterations[v];
    result.reliable_updates += odd.reliable_updates;
    result.stalled = result.stalled || odd.stalled;
    return result;
  }

  MultiMassOperator& dirac_;
  Scalars masses_;
  Scalars shifts_;
  SolveOptions options_;
  std::vector<detail::Scratch<double>> y_;
  std::optional<detail::SubGrids> grids_;
  std::optional<MultiShiftSolver> solver_;
  std::optional<detail::SchurSolver> refiner_;
  detail::Scratch<double> correction_;
};

MultiMassSolver::MultiMassSolver(MultiMassOperator& dirac, Scalars masses, int sources,
                                 SolveOptions options)
    : state_(std::make_unique<State>(dirac, std::move(masses), sources, std::move(options))) {}
MultiMassSolver::MultiMassSolver(MultiMassSolver&& other) noexcept = default;
MultiMassSolver::~MultiMassSolver() = default;

std::vector<Solution> MultiMassSolver::solve(const Field<double>& sources) {
  return state_->solve(sources);
}
int MultiMassSolver::batch() const { return state_->plan.batch; }
const SolverReport& MultiMassSolver::report() const { return state_->report; }

}  // namespace latko
