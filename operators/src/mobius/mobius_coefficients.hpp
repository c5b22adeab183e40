// The fifth-dimension matrices of the Möbius operator, in the notation of mobius.hpp.
#pragma once

#include <latko/operators/mobius.hpp>
#include <latko/operators/slice_matrix.hpp>

namespace latko::detail {

struct MobiusCoefficients {
  SliceCoefficients b;         // b + c S
  SliceCoefficients diagonal;  // D_ee = (4 − M5) (b + c S) + 1 − S
  SliceCoefficients inverse;   // D_ee⁻¹
  SliceCoefficients k;         // (b + c S) D_ee⁻¹
  SliceCoefficients to_walls;  // B from η
  SliceCoefficients from_walls;

  explicit MobiusCoefficients(const MobiusParameters& parameters);
};

}  // namespace latko::detail
