#include "schur_solver.hpp"

#include "passes.hpp"

namespace latko::detail {

SchurSolver::SchurSolver(EvenOddOperator& dirac, const Coordinate& split, Krylov method,
                         SolverReport& report)
    : method_(method), report_(report), grids_(dirac, split, report) {}

void SchurSolver::use_precision(Precision wanted) {
  krylov_.reset();
  report_.sloppy = wanted;
  grids_.set_up([&] { krylov_ = make_from(report_.sloppy, method_, grids_.schur()); });
}

KrylovResult SchurSolver::solve(const Field<double>& z, const Field<double>& r,
                                const KrylovControl& control) {
  enum { kIterations, kUpdates, kStalled, kNumbers };
  const auto solve_share = [&](const std::vector<Field<double>>& x, const Field<double>& b,
                               int first) {
    KrylovControl part = control;
    part.targets.assign(control.targets.begin() + first,
                        control.targets.begin() + first + b.vectors());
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

}  // namespace latko::detail
