#pragma once

#include <latko/solvers/solve.hpp>

namespace latko::detail {

/// The Schur operator on the full grid or on sub-grids, and the moves of a solve to and from those.
/// Either way its callers see fields of the full grid. It charges the phases of the report.
class SubGrids {
 public:
  /// Solves for sources `first` and on. Returns the same count of numbers for each, source by
  /// source.
  using Solve = std::function<Scalars(const std::vector<Field<double>>& x, const Field<double>& b,
                                      int first)>;

  SubGrids(EvenOddOperator& dirac, const Coordinate& split, SolverReport& report);

  /// On this rank's sub-grid.
  MixedOperator& schur() const { return *schur_; }

  /// Runs a step of the set-up on each sub-grid.
  void set_up(const std::function<void()>& step) const;

  /// Fills each x, a set like b. Returns the `numbers` of every source, on every rank.
  Scalars run(const std::vector<Field<double>>& x, const Field<double>& b, int numbers,
              const Solve& solve);

 private:
  Communicator ranks_;
  SolverReport& report_;
  std::optional<SplitGrid> grid_;
  std::unique_ptr<MixedOperator> replica_;
  MixedOperator* schur_;
  Scratch<double> source_;
  std::vector<Scratch<double>> solutions_;
};

}  // namespace latko::detail
