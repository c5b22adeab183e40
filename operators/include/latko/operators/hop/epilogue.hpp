#pragma once

#include <latko/core/vector_ops.hpp>

namespace latko {

/// What a kernel does with its result y while that is still in registers. For
/// out = −y / 4 + ψ and norms = |out|², write `times(-0.25).plus(1, psi).with_sums(&norms)`.
template <class T>
struct Epilogue {
  double scale = 1;
  const Field<T>* addend = nullptr;  ///< may be `out` itself
  double addend_scale = 1;
  Scalars* sums = nullptr;  ///< |out|², unless the kernel's caller says otherwise

  Epilogue with_sums(Scalars* wanted) const { return {scale, addend, addend_scale, wanted}; }
};

/// The start of an Epilogue, in any precision.
struct Scaling {
  double scale;

  /// The field must outlive the Epilogue.
  template <class T>
  Epilogue<T> plus(double factor, const Field<T>& addend) const {
    return {scale, &addend, factor};
  }
  template <class T>
  operator Epilogue<T>() const {
    return {scale};
  }
};

inline Scaling times(double scale) { return {scale}; }

}  // namespace latko
