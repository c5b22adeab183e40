#include "schur_solver.hpp"

#include "passes.hpp"
#include "phase_timer.hpp"

namespace latko::detail {

SchurSolver::SchurSolver(SubGrids& grids, const SolveOptions& options, SolverReport& report)
    : grids_(grids), options_(options), report_(report) {}

void SchurSolver::use_precision(Precision wanted) {
  krylov_.reset();
  report_.sloppy = wanted;
  grids_.set_up([&] { krylov_ = make_from(report_.sloppy, options_.method, grids_.schur()); });
}

KrylovResult SchurSolver::solve(const Field<double>& z, const Field<double>& r,
                                const KrylovControl& control) {
  enum { kIterations, kUpdates, kStalled, kNumbers };
  const auto solve_share = [&](const std::vector<Field<double>>& x, const Field<double>& b,
                               int first) {
    KrylovControl part = control;
    for (Scalars* list : {&part.targets, &part.shifts}) {
      if (!list->empty()) *list = {list->begin() + first, list->begin() + first + b.vectors()};
    }
    const KrylovResult mine = krylov_->solve(x[0], b, part);
    Scalars numbers;
    for (const int iterations : mine.iterations)
      numbers.insert(numbers.end(), {1.0 * iterations, 0, 0});
    numbers[kUpdates] = mine.reliable_updates;
    numbers[kStalled] = mine.stalled ? 1 : 0;
    return numbers;
  };
  const Scalars numbers = grids_.run({z}, r, kNumbers, solve_share);
  KrylovResult result;
  for (auto source = numbers.begin(); source != numbers.end(); source += kNumbers) {
    result.iterations.push_back(static_cast<int>(source[kIterations]));
    result.reliable_updates += static_cast<int>(source[kUpdates]);
    result.stalled = result.stalled || source[kStalled] > 0;
  }
  return result;
}

void SchurSolver::converge(Defects& defects, const Field<double>& defect,
                           std::vector<int>& iterations,
                           const std::function<double()>& largest_fall, const Pass& pass) {
  while (defects.is_pending()) {
    if (!krylov_) use_precision(report_.sloppy);
    const int done = largest(iterations);
    KrylovControl control{{}, std::max(options_.max_iterations - done, 0), options_.reliable_delta};
    charge("solve", report_.solve,
           [&] { control.targets = defects.prepare(defect, largest_fall()); });
    if (options_.on_progress) {
      control.on_iteration = [&, aim = defects.loosest_aim()](int iteration, double excess) {
        options_.on_progress({done + iteration, excess * aim});
      };
    }
    const KrylovResult result = pass(control);
    report_.reliable_updates += result.reliable_updates;
    for (std::size_t v = 0; v < iterations.size(); ++v) iterations[v] += result.iterations[v];

    if (!defects.is_pending() || largest(iterations) >= options_.max_iterations) return;
    if (!result.stalled && defects.have_all_gained()) continue;
    const Precision failed = report_.sloppy;
    if (failed == Precision::float64) {
      defects.give_up_where_stuck();
      continue;
    }
    use_precision(next_above(failed));
    report_.notes.push_back(formatted(
        "{} precision stalled at a residual of {} after {} iterations, so the solver moved up to "
        "{}",
        name_of(failed), defects.residual(), largest(iterations), name_of(report_.sloppy)));
  }
}

}  // namespace latko::detail
