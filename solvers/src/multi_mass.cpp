#include <latko/solvers/multi_mass.hpp>

#include <latko/solvers/multi_shift.hpp>

#include "passes.hpp"
#include "phase_timer.hpp"
#include "solve_plan.hpp"
#include "sub_grids.hpp"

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
    report.sloppy = Precision::fixed16;
  }

  std::vector<Solution> solve(const Field<double>& sources) {
    const int vectors = sources.vectors();
    detail::require_shape("a solve", sources, dirac_.geometry(), dirac_.shape(vectors));
    const Scalars norms = detail::finite_norms(sources);
    std::vector<Solution> solutions(masses_.size());
    for (Solution& solution : solutions) {
      solution = {Field<double>(dirac_.geometry(), sources.shape(), "solution"), false,
                  std::vector<int>(vectors, 0), Scalars(vectors, 0.0)};
    }
    for (int first = 0; first < vectors; first += plan.batch) {
      const Field<double> b = sources.subset(first, std::min(plan.batch, vectors - first));
      for (const Parity parity : {Parity::even, Parity::odd})
        solve_for_y(solutions, b, first, parity);
      charge("solve", report.solve, [&] { finish(solutions, b, first, norms); });
      ++report.solve.calls;
    }
    for (Solution& solution : solutions)
      solution.converged = detail::largest(solution.true_residuals) <= options_.tolerance;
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

  void finish(std::vector<Solution>& solutions, const Field<double>& b, int first,
              const Scalars& norms) {
    for (std::size_t i = 0; i < masses_.size(); ++i) {
      const Field<double> x = solutions[i].x.subset(first, b.vectors());
      const Field<double> y = y_[i].like(b);
      dirac_.apply_at(masses_[i], x, y, Dagger::yes);
      dirac_.apply_at(masses_[i], y, x, Dagger::no);
      axpby(y, 1, b, -1);
      const Scalars defects = norm2(y);
      for (int v = 0; v < b.vectors(); ++v)
        solutions[i].true_residuals[first + v] =
            detail::relative_residual(defects[v], norms[first + v]);
    }
  }

  MultiMassOperator& dirac_;
  Scalars masses_;
  Scalars shifts_;
  SolveOptions options_;
  std::vector<detail::Scratch<double>> y_;
  std::optional<detail::SubGrids> grids_;
  std::optional<MultiShiftSolver> solver_;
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
