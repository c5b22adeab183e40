#pragma once

#include <latko/core/field.hpp>

namespace latko::detail {

/// A sum of squares that is out of range is taken again, of the numbers times this (Blue, 1978).
/// It is 1 for any other.
inline double scale_for(double square) {
  return square < 1e-270 ? 0x1p600 : square > 1e270 ? 0x1p-600 : 1;
}

/// |scale x|² of a single vector, for one whose own square would overflow or underflow.
double scaled_norm2(const Field<double>& x, double scale);

}  // namespace latko::detail
