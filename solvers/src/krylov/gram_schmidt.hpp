#pragma once

#include <latko/core/field.hpp>

namespace latko::detail {

/// Makes a set of up to 64 vectors orthonormal, in its order. A zero vector stays so.
void gram_schmidt(const Field<float>& set);

}  // namespace latko::detail
