#pragma once

#include "defects.hpp"

namespace latko::detail {

/// Iterative refinement. Each *pass* solves for the defects, adds the result to the solutions, and
/// measures the new defects. The precision of the iterations moves up where they stall.
class Refinement {
 public:
  /// Returns null for a precision that the operator lacks. Each has double.
  using MakeSolver = std::function<UniqueSolver<double>(Precision)>;

  /// It keeps the precision, the reliable updates and its notes in `report`.
  Refinement(MakeSolver make, SolverReport& report) : make_(std::move(make)), report_(report) {}

  /// Takes the lowest precision from `wanted` up that the operator has.
  void use_precision(Precision wanted) {
    krylov_.reset();
    report_.sloppy = wanted;
    while (!(krylov_ = make_(report_.sloppy))) report_.sloppy = next_above(report_.sloppy);
  }

  KrylovSolver<double>& krylov() {
    if (!krylov_) use_precision(report_.sloppy);
    return *krylov_;
  }

  /// Frees the solver's work fields.
  void release() { krylov_.reset(); }

  /// Makes passes until no defect is pending. At a stall, `on_stall` may try something else first,
  /// and says whether it did.
  void converge(Defects& defects, const std::function<KrylovResult()>& pass,
                const std::function<bool()>& on_stall = nullptr) {
    while (defects.is_pending()) {
      const KrylovResult result = pass();
      report_.reliable_updates += result.reliable_updates;
      // A pass that the limit has cut short says nothing about the precision.
      const bool met_limit = defects.add_iterations(result.iterations);
      if (met_limit || !defects.is_pending() || (!result.stalled && defects.have_all_gained()))
        continue;
      if (result.stalled && on_stall && on_stall()) continue;
      const Precision failed = report_.sloppy;
      if (failed == Precision::float64) {
        defects.give_up_where_stuck();
        continue;
      }
      use_precision(next_above(failed));
      report_.notes.push_back(
          formatted("{} precision stalled at a residual of {} after {} iterations, so the solver "
                    "moved up to {}",
                    name_of(failed), defects.worst_residual(), defects.most_iterations(),
                    name_of(report_.sloppy)));
    }
  }

 private:
  static Precision next_above(Precision precision) {
    return static_cast<Precision>(static_cast<int>(precision) + 1);
  }

  MakeSolver make_;
  SolverReport& report_;
  UniqueSolver<double> krylov_;
};

}  // namespace latko::detail
