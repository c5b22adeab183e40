#include "sub_grids.hpp"

#include <algorithm>

#include <latko/core/profiler.hpp>

namespace latko::detail {

void charge(const char* name, Phase& phase, const std::function<void()>& action) {
  const Region region(name);
  synchronize();
  const CopyProfile before = mutable_profile().messages;
  const KernelProfile work = profile().all_kernels;
  const Stopwatch watch;
  action();
  synchronize();
  phase.seconds += watch.seconds();
  phase.flops += profile().all_kernels.flops - work.flops;
  phase.bytes += profile().all_kernels.bytes - work.bytes;
  const CopyProfile& after = mutable_profile().messages;
  phase.messages.count += after.count - before.count;
  phase.messages.bytes += after.bytes - before.bytes;
  phase.messages.seconds += after.seconds - before.seconds;
}

SubGrids::SubGrids(EvenOddOperator& dirac, const Coordinate& split, SolverReport& report)
    : ranks_(dirac.geometry().communicator()), report_(report), schur_(&dirac.schur()) {
  report_.split_grid = split;
  if (split == Coordinate{1, 1, 1, 1}) return;
  charge("setup", report_.setup, [&] { grid_.emplace(dirac.geometry(), split); });
  charge("split", report_.split, [&] { replica_ = schur_->replicate(*grid_); });
  ++report_.split.calls;
  schur_ = replica_.get();
}

void SubGrids::set_up(const std::function<void()>& step) const {
  charge("setup", report_.setup, [&] { grid_ ? ranks_.agree(step) : step(); });
}

KrylovResult SubGrids::run(const std::vector<Field<double>>& x, const Field<double>& b,
                           const Solve& solve) {
  KrylovResult result;
  if (!grid_) {
    charge("solve", report_.solve, [&] { result = solve(x, b, 0); });
    return result;
  }
  FieldShape shape = b.shape();
  shape.vectors = grid_->share(b.vectors());
  Field<double> sub_b;
  std::vector<Field<double>> sub_x;
  solutions_.resize(x.size());
  charge("split", report_.split, [&] {
    ranks_.agree([&] {
      sub_b = source_.get(grid_->geometry(), shape);
      for (Scratch<double>& memory : solutions_) sub_x.push_back(memory.like(sub_b));
    });
    grid_->split(sub_b, b);
  });
  ++report_.split.calls;

  const int first = grid_->index() * shape.vectors;
  const int count = std::clamp(b.vectors() - first, 0, shape.vectors);
  enum { kUpdates, kStalls, kIterations };
  Scalars totals(kIterations + b.vectors() * x.size(), 0.0);
  const auto solve_share = [&] {
    if (count == 0) return;
    std::vector<Field<double>> wanted = sub_x;
    for (Field<double>& field : wanted) field = field.subset(0, count);
    const KrylovResult mine = solve(wanted, sub_b.subset(0, count), first);
    // Only the first rank of a sub-grid adds to the totals, so that each counts once.
    if (grid_->geometry().communicator().rank() != 0) return;
    totals[kUpdates] = mine.reliable_updates;
    totals[kStalls] = mine.stalled ? 1 : 0;
    std::copy(mine.iterations.begin(), mine.iterations.end(),
              &totals[kIterations + first * x.size()]);
  };
  // Waiting for the slowest sub-grid is part of the solve.
  charge("solve", report_.solve, [&] {
    ranks_.agree(solve_share);
    ranks_.sum(totals.data(), static_cast<int>(totals.size()));
  });

  charge("join", report_.join, [&] {
    for (std::size_t i = 0; i < x.size(); ++i) grid_->join(x[i], sub_x[i]);
  });
  ++report_.join.calls;
  return {{totals.begin() + kIterations, totals.end()},
          static_cast<int>(totals[kUpdates]),
          totals[kStalls] > 0};
}

KrylovResult SubGrids::solve(KrylovSolver<double>& krylov, const Field<double>& x,
                             const Field<double>& b, const KrylovControl& control) {
  return run({x}, b, [&](const auto& sub_x, const Field<double>& sub_b, int first) {
    KrylovControl part = control;
    for (Scalars* list : {&part.targets, &part.shifts}) {
      if (!list->empty()) *list = {list->begin() + first, list->begin() + first + sub_b.vectors()};
    }
    return krylov.solve(sub_x[0], sub_b, part);
  });
}

}  // namespace latko::detail
