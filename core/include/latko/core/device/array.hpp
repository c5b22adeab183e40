#pragma once

#include <latko/core/device/macros.hpp>

namespace latko {

/// A fixed-size aggregate that, unlike std::array, works in kernels on every back end.
template <class T, int N>
struct Array {
  T elements[N];

  LATKO_INLINE constexpr T& operator[](int i) { return elements[i]; }
  LATKO_INLINE constexpr const T& operator[](int i) const { return elements[i]; }
};

}  // namespace latko
