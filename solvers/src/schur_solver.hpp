#pragma once

#include <latko/solvers/solve.hpp>

namespace latko::detail {

/// A Krylov solver for the Schur system, on the full grid or on sub-grids. Either way its callers
/// see fields of the full grid.
class SchurSolver {
 public:
  SchurSolver(EvenOddOperator& dirac, const Coordinate& split, Krylov method, SolverReport& report);

  /// Takes the lowest precision from `wanted` up that the operator has, and enters it in the
  /// report.
  void use_precision(Precision wanted);

  /// As KrylovSolver::solve, with the same result on every rank.
  KrylovResult solve(const Field<double>& z, const Field<double>& r, const KrylovControl& control);

 private:
  KrylovResult solve_on_sub_grid(const Field<double>& z, const Field<double>& r,
                                 const KrylovControl& control);

  Communicator ranks_;
  Krylov method_;
  SolverReport& report_;
  std::optional<SplitGrid> grid_;
  std::unique_ptr<MixedOperator> replica_;
  MixedOperator* schur_;
  std::unique_ptr<KrylovSolver> krylov_;
  Scratch<double> sub_source_;
  Scratch<double> sub_solution_;
};

}  // namespace latko::detail
