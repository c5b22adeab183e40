#pragma once

#include "sub_grids.hpp"

namespace latko::detail {

/// A Krylov solver for the Schur system, on the full grid or on sub-grids.
class SchurSolver {
 public:
  SchurSolver(EvenOddOperator& dirac, const Coordinate& split, Krylov method, SolverReport& report);

  /// Takes the lowest precision from `wanted` up that the operator has, and enters it in the
  /// report.
  void use_precision(Precision wanted);

  /// As KrylovSolver::solve, with the same result on every rank.
  KrylovResult solve(const Field<double>& z, const Field<double>& r, const KrylovControl& control);

 private:
  Krylov method_;
  SolverReport& report_;
  SubGrids grids_;
  std::unique_ptr<KrylovSolver> krylov_;
};

}  // namespace latko::detail
