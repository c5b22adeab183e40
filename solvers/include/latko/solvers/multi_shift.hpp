// Solves (A + σ) x = b for many shifts σ at about the cost of the least, for a set of sources.
//
// One CG runs on the least shift, with reliable updates, and the others share its Krylov
// space until each has converged. Single precision brings those to a residual of about 1e-6. Every
// true residual is then computed, and the systems that miss the tolerance are refined together, by
// CG on their defects.
#pragma once

#include <optional>

#include <latko/solvers/krylov.hpp>

namespace latko {

struct MultiShiftOptions {
  double tolerance = 1e-10;    ///< on the true residual of each shift
  int max_iterations = 10000;  ///< of each shift, its refinement included
  /// The precision of the iterations, or the next higher that the operator has. Half serves for the
  /// refinement only, after a start in single. By default double, unless single precision can meet
  /// the tolerance with little refinement.
  std::optional<Precision> sloppy = std::nullopt;
  double reliable_delta = 0.1;
  /// As in KrylovControl, for the iterations that the shifts share.
  std::function<void(int iteration, double excess)> on_iteration = nullptr;
};

/// Of one shift, for each source.
struct ShiftResult {
  std::vector<int> iterations;   ///< shared with the other shifts
  std::vector<int> refinements;  ///< further iterations
  Scalars true_residuals;        ///< |b − (A + σ) x| / |b|, recomputed from x
};

struct MultiShiftResult {
  std::vector<ShiftResult> shifts;  ///< in the order given
  bool converged = false;
  Precision sloppy = Precision::float64;  ///< that was used in the end
  int reliable_updates = 0;
};

struct Spectrum {
  double low = 0;
  double high = 0;
};

/// It keeps its work fields between calls, but nothing that would change the next result.
class MultiShiftSolver {
 public:
  /// Refers to `a`, which must be Hermitian, and positive definite with each shift added. For
  /// another operator, see MixedNormalOperator.
  explicit MultiShiftSolver(MixedOperator& a, MultiShiftOptions options = {});
  MultiShiftSolver(MultiShiftSolver&& other) noexcept;
  ~MultiShiftSolver();

  /// Fills x[i], a set like b, for shifts[i]. Shifts may come in any order, and repeat.
  MultiShiftResult solve(const std::vector<Field<double>>& x, const Field<double>& b,
                         const Scalars& shifts);

  /// For the solves from now on. The inner precision stays as it was chosen.
  void set_tolerance(double tolerance);
  void set_max_iterations(int max_iterations);

  /// The extreme Ritz values of A in the last solve of the first source. They lie within the
  /// spectrum, and close to its ends if the source has a part along every mode and the solve took
  /// long.
  Spectrum spectrum() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace latko
