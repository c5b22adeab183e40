#pragma once

#include <latko/solvers/detail/charge.hpp>

#include "refinement.hpp"

namespace latko::detail {

/// The Schur operator on the full grid or on sub-grids, and the moves of a solve to and from those.
/// Either way its callers see fields of the full grid. It charges the phases of the report.
class SubGrids {
 public:
  /// Solves for the sources from `first` on. Its iterations are [source][solution].
  using Solve = std::function<KrylovResult(const std::vector<Field<double>>& x,
                                           const Field<double>& b, int first)>;

  SubGrids(EvenOddOperator& dirac, const Coordinate& split, SolverReport& report);

  /// On this rank's sub-grid.
  MixedOperator& schur() const { return *schur_; }

  /// Null if the grid is whole.
  const SplitGrid* split() const { return grid_ ? &*grid_ : nullptr; }

  /// Runs a step of the set-up on each sub-grid.
  void set_up(const std::function<void()>& step) const;

  /// Fills each x, a set like b. Every rank gets the result of all sources.
  KrylovResult run(const std::vector<Field<double>>& x, const Field<double>& b, const Solve& solve);

  /// As KrylovSolver::solve, for a solver on `schur()`.
  KrylovResult solve(KrylovSolver<double>& krylov, const Field<double>& x, const Field<double>& b,
                     const KrylovControl& control);

 private:
  Communicator ranks_;
  SolverReport& report_;
  std::optional<SplitGrid> grid_;
  std::unique_ptr<MixedOperator> replica_;
  MixedOperator* schur_;
  Scratch<double> source_;
  std::vector<Scratch<double>> solutions_;
};

struct SolvePlan {
  Coordinate split;
  int batch;
  bool has_room_for_multigrid = false;  ///< for `Krylov::automatic` to choose
  bool has_room_for_guard = false;      ///< of CG's low modes
};

/// Chooses the sub-grids and the sources to solve at once. It adds its timings to the report.
SolvePlan plan_solve(EvenOddOperator& dirac, int sources, const SolveOptions& options,
                     SolverReport& report);

}  // namespace latko::detail
