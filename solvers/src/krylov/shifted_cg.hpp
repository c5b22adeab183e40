#pragma once

#include <latko/solvers/multi_shift.hpp>

namespace latko::detail {

struct ShiftedSystem {
  double shift;
  Field<double> x;
  ShiftResult result;
};

/// Multi-shift CG: the iterations that the shifts share.
class ShiftedCg {
 public:
  virtual ~ShiftedCg() = default;

  /// The shifts must rise strictly. Sets each x and its `iterations`, and may overwrite b.
  virtual KrylovResult solve(std::vector<ShiftedSystem>& systems, const Field<double>& b,
                             KrylovControl control) = 0;

  /// See MultiShiftSolver::spectrum.
  virtual Spectrum spectrum() const = 0;
};

/// In single precision if `lower` says so and the operator has it, else in double.
std::unique_ptr<ShiftedCg> make_shifted_cg(MixedOperator& a, bool lower);

/// Turns the product A x into b − (A + shift) x.
void complete_defect(const Field<double>& product, const Field<double>& b, double shift,
                     const Field<double>& x);

}  // namespace latko::detail
