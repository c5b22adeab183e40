#pragma once

#include <latko/core/vector_ops.hpp>

namespace latko {

/// What a kernel does with its result y while that is still in registers:
///
///     out = scale · y + addend_scale · addend        norms = |out|²
template <class T>
struct Epilogue {
  double scale = 1;
  const Field<T>* addend = nullptr;  ///< may be `out` itself
  double addend_scale = 1;
  Scalars* norms = nullptr;
};

}  // namespace latko
