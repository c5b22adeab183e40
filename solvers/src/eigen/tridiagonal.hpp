#pragma once

#include <latko/solvers/multi_shift.hpp>

namespace latko::detail {

/// The Lanczos matrix that the coefficients of a CG imply.
class Tridiagonal {
 public:
  /// Forgets all, and makes room for this many steps.
  void start(int steps);
  void add_step(double alpha, double beta);

  /// Its least and greatest eigenvalue, or zeros if it is empty.
  Spectrum extremes() const;

 private:
  int count_below(double x) const;

  Scalars diagonal_;
  Scalars squares_;  // of the entry that joins each row to the next
  double carried_ = 0;
};

}  // namespace latko::detail
