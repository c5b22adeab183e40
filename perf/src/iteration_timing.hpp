// The time of a solver's iteration: the mean over a real solve, with its reliable updates, after
// the first few. Each throws unless the true residual bears out the iterated one.
#pragma once

#include <latko/operators/linear_operator.hpp>

#include "timing.hpp"

namespace latko::detail {

Timing time_cg_iteration(MixedOperator& m, Precision precision, const Field<double>& b);

struct MultiShiftTiming {
  Timing timing;
  double active_shifts;  ///< that had not converged, as a mean over the iterations
};

MultiShiftTiming time_multi_shift_iteration(MixedOperator& a, Precision precision,
                                            const Field<double>& b, const Scalars& shifts);

}  // namespace latko::detail
