// The elements of block-sparse matrices, inside kernels.
#pragma once

#include <Kokkos_Complex.hpp>

#include <latko/core/detail/block/block_values.hpp>

namespace latko::detail {

/// Has the bytes of T, and arithmetic that works on every back end.
template <class T>
using Element = std::conditional_t<kIsComplex<T>, Kokkos::complex<double>, T>;

template <class T>
Element<T>* elements(T* values) {
  return reinterpret_cast<Element<T>*>(values);
}
template <class T>
const Element<T>* elements(const T* values) {
  return reinterpret_cast<const Element<T>*>(values);
}

template <class T>
BlockView<Element<T>> view_of(const LocalMatrix<T>& matrix) {
  return {matrix.pattern.view(), elements(matrix.values.data())};
}
template <class T>
BlockView<const Element<T>> read_view(const LocalMatrix<T>& matrix) {
  return {matrix.pattern.view(), elements(matrix.values.data())};
}

/// The values that a matrix has at the place of another pattern's block, or null.
template <class E>
LATKO_INLINE E* values_like(const BlockView<E>& matrix, const BlockPatternView& other,
                            std::int64_t block) {
  if (matrix.offset != other.offset) block = matrix.find(other.row[block], other.column[block]);
  return block < 0 ? nullptr : matrix.values + matrix.offset[block];
}

template <class E>
LATKO_INLINE Kokkos::complex<double> as_complex(const E& value) {
  if constexpr (std::is_floating_point_v<E>) {
    return {value, 0.0};
  } else {
    return value;
  }
}

template <class E>
LATKO_INLINE E conjugated(const E& value) {
  if constexpr (std::is_floating_point_v<E>) {
    return value;
  } else {
    return Kokkos::conj(value);
  }
}

template <class E>
LATKO_INLINE double squared_modulus(const E& value) {
  if constexpr (std::is_floating_point_v<E>) {
    return static_cast<double>(value) * value;
  } else {
    return value.real() * value.real() + value.imag() * value.imag();
  }
}

/// A norm under this may have lost squares to underflow. It is taken again of the elements times
/// kMagnifier, a power of two with which no square underflows.
inline constexpr double kLeastPlainNorm = 1e-140;
inline constexpr double kMagnifier = 0x1p600;

}  // namespace latko::detail
