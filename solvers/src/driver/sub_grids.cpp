#include "sub_grids.hpp"

#include <algorithm>

#include "phase_timer.hpp"

namespace latko::detail {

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

Scalars SubGrids::run(const std::vector<Field<double>>& x, const Field<double>& b, int numbers,
                      const Solve& solve) {
  Scalars results;
  if (!grid_) {
    charge("solve", report_.solve, [&] { results = solve(x, b, 0); });
    return results;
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
  results.assign(static_cast<std::size_t>(b.vectors()) * numbers, 0.0);
  const auto solve_share = [&] {
    if (count == 0) return;
    std::vector<Field<double>> wanted = sub_x;
    for (Field<double>& field : wanted) field = field.subset(0, count);
    const Scalars mine = solve(wanted, sub_b.subset(0, count), first);
    // The first rank of each sub-grid speaks for it.
    if (grid_->geometry().communicator().rank() == 0)
      std::copy(mine.begin(), mine.end(), results.begin() + std::ptrdiff_t{first} * numbers);
  };
  // Waiting for the slowest sub-grid is part of the solve.
  charge("solve", report_.solve, [&] {
    ranks_.agree(solve_share);
    ranks_.sum(results.data(), static_cast<int>(results.size()));
  });

  charge("join", report_.join, [&] {
    for (std::size_t i = 0; i < x.size(); ++i) grid_->join(x[i], sub_x[i]);
  });
  ++report_.join.calls;
  return results;
}

}  // namespace latko::detail
