// Fields on all sites, one time slice at a time. Times are global, and all is collective.
#pragma once

#include <latko/core/vector_ops.hpp>

namespace latko {

/// |x|² over each time slice, summed over the vectors.
Scalars time_slice_norm2(const Field<double>& x);

/// |x| over each time slice, as [vector][time]. It is right where |x|² would overflow or underflow.
std::vector<Scalars> time_slice_norms(const Field<double>& x);

/// y = 0 on the times from `first` up to, but without, `end`.
void set_time_slices_zero(const Field<double>& y, int first, int end);

}  // namespace latko
