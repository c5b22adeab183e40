#include "schur_solver.hpp"

#include <algorithm>

#include "phase_timer.hpp"

namespace latko::detail {

SchurSolver::SchurSolver(EvenOddOperator& dirac, const Coordinate& split, Krylov method,
                         SolverReport& report)
    : ranks_(dirac.geometry().communicator()),
      method_(method),
      report_(report),
      schur_(&dirac.schur()) {
  report_.split_grid = split;
  if (split == Coordinate{1, 1, 1, 1}) return;
  charge(report_.setup, [&] { grid_.emplace(dirac.geometry(), split); });
  charge(report_.split, [&] { replica_ = schur_->replicate(*grid_); });
  ++report_.split.calls;
  schur_ = replica_.get();
}

void SchurSolver::use_precision(Precision wanted) {
  krylov_.reset();
  const auto make = [&] {
    for (int level = static_cast<int>(wanted); !krylov_; ++level) {
      report_.sloppy = static_cast<Precision>(level);
      krylov_ = make_krylov_solver(method_, *schur_, report_.sloppy);
    }
  };
  charge(report_.setup, [&] { grid_ ? ranks_.agree(make) : make(); });
}

KrylovResult SchurSolver::solve(const Field<double>& z, const Field<double>& r,
                                const KrylovControl& control) {
  KrylovResult result;
  if (!grid_) {
    charge(report_.solve, [&] { result = krylov_->solve(z, r, control); });
    return result;
  }
  FieldShape shape = r.shape();
  shape.vectors = grid_->share(r.vectors());
  Field<double> sub_r;
  Field<double> sub_z;
  charge(report_.split, [&] {
    ranks_.agree([&] {
      sub_r = sub_source_.get(grid_->geometry(), shape);
      sub_z = sub_solution_.like(sub_r);
    });
    grid_->split(sub_r, r);
  });
  ++report_.split.calls;
  // Waiting for the slowest sub-grid is part of the solve.
  charge(report_.solve, [&] { result = solve_on_sub_grid(sub_z, sub_r, control); });
  charge(report_.join, [&] { grid_->join(z, sub_z); });
  ++report_.join.calls;
  return result;
}

KrylovResult SchurSolver::solve_on_sub_grid(const Field<double>& z, const Field<double>& r,
                                            const KrylovControl& control) {
  const auto total = static_cast<int>(control.targets.size());
  const int first = grid_->index() * r.vectors();
  const int count = std::clamp(total - first, 0, r.vectors());
  KrylovResult mine;
  ranks_.agree([&] {
    if (count == 0) return;
    KrylovControl part = control;
    part.targets.assign(control.targets.begin() + first, control.targets.begin() + first + count);
    mine = krylov_->solve(z.subset(0, count), r.subset(0, count), part);
  });

  // The first rank of each sub-grid speaks for it.
  Scalars shared(total + 2, 0.0);
  if (count > 0 && grid_->geometry().communicator().rank() == 0) {
    std::copy(mine.iterations.begin(), mine.iterations.end(), shared.begin() + first);
    shared[total] = mine.reliable_updates;
    shared[total + 1] = mine.stalled ? 1 : 0;
  }
  ranks_.sum(shared.data(), total + 2);
  return {{shared.begin(), shared.begin() + total},
          static_cast<int>(shared[total]),
          shared[total + 1] > 0};
}

}  // namespace latko::detail
