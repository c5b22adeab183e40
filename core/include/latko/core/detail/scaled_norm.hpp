#pragma once

#include <latko/core/field.hpp>

namespace latko::detail {

/// |scale x|² of a single vector, for one whose own square would overflow or underflow.
double scaled_norm2(const Field<double>& x, double scale);

}  // namespace latko::detail
