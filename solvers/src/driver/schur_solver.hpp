#pragma once

#include "defects.hpp"
#include "sub_grids.hpp"

namespace latko::detail {

/// A Krylov solver for the Schur system, on the full grid or on sub-grids.
class SchurSolver {
 public:
  /// Refers to all its arguments.
  SchurSolver(SubGrids& grids, const SolveOptions& options, SolverReport& report);

  /// Takes the lowest precision from `wanted` up that the operator has, and enters it in the
  /// report.
  void use_precision(Precision wanted);

  /// As KrylovSolver::solve, with the same result on every rank.
  KrylovResult solve(const Field<double>& z, const Field<double>& r, const KrylovControl& control);

  /// Solves for the defects with this control, adds that to the solutions, and measures anew.
  using Pass = std::function<KrylovResult(const KrylovControl&)>;

  /// Makes passes until no defect is pending, or the iterations of a source have reached their
  /// limit. It moves the precision up where that stalls. `largest_fall` limits each pass.
  void converge(Defects& defects, const Field<double>& defect, std::vector<int>& iterations,
                const std::function<double()>& largest_fall, const Pass& pass);

 private:
  SubGrids& grids_;
  const SolveOptions& options_;
  SolverReport& report_;
  std::unique_ptr<KrylovSolver> krylov_;
};

}  // namespace latko::detail
