#pragma once

#include <latko/solvers/multi_shift.hpp>

namespace latko::detail {

/// The iterations that shifts share.
class ShiftedCg {
 public:
  virtual ~ShiftedCg() = default;

  /// `shifts` must rise strictly. Sets x and the `iterations` of `results`, and may overwrite b.
  virtual KrylovResult solve(std::vector<ShiftResult>& results, const std::vector<Field<double>>& x,
                             const Field<double>& b, const Scalars& shifts,
                             KrylovControl control) = 0;

  /// See MultiShiftSolver::spectrum.
  virtual Spectrum spectrum() const = 0;
};

/// In single precision if `lower` says so and the operator has it, else in double.
std::unique_ptr<ShiftedCg> make_shifted_cg(MixedOperator& a, bool lower);

}  // namespace latko::detail
