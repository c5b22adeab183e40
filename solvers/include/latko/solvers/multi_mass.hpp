#pragma once

#include <latko/solvers/solve.hpp>

namespace latko {

/// Solves D(m) x = b for several masses by multi-shift CG: x = D(m)† y, where D(m) D(m)† y = b on
/// each checkerboard on which b is not zero. It batches sources, splits the grid and refines far
/// time slices as a Solver does.
class MultiMassSolver {
 public:
  /// Refers to `dirac`, whose own mass does not matter, but is best the lightest. The method must
  /// be CG, without deflation. The default precision is that of MultiShiftOptions.
  MultiMassSolver(MultiMassOperator& dirac, Scalars masses, int sources, SolveOptions options = {});
  MultiMassSolver(MultiMassSolver&& other) noexcept;
  ~MultiMassSolver();

  /// A solution for each mass, in the order given. Iterations are summed over the checkerboards,
  /// and the limit holds for each.
  std::vector<Solution> solve(const Field<double>& sources);

  int batch() const;
  const SolverReport& report() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace latko
