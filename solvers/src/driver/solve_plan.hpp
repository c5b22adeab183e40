// Chooses how many sources to solve at once, and on which sub-grids.
#pragma once

#include <latko/solvers/solve.hpp>

namespace latko::detail {

struct SolvePlan {
  Coordinate split;
  int batch;
};

/// Adds what it has measured to the report's notes.
SolvePlan plan_solve(EvenOddOperator& dirac, int sources, const SolveOptions& options,
                     SolverReport& report);

}  // namespace latko::detail
