#pragma once

#include <type_traits>

namespace latko {

/// Names 16-bit fixed-point storage, with a scale for each site. Arithmetic on it is in float.
struct Half {};

/// In rising order.
enum class Precision { fixed16, float32, float64 };

template <class T>
inline constexpr Precision kPrecisionOf = std::is_same_v<T, double>  ? Precision::float64
                                          : std::is_same_v<T, float> ? Precision::float32
                                                                     : Precision::fixed16;

/// The type in which values stored as T are worked on.
template <class T>
using RealOf = std::conditional_t<std::is_same_v<T, double>, double, float>;

constexpr const char* name_of(Precision precision) {
  if (precision == Precision::fixed16) return "half";
  return precision == Precision::float64 ? "double" : "single";
}

namespace detail {

/// Maps a run-time precision to a type: `function` gets a value of it.
template <class Function>
auto with_precision(Precision precision, const Function& function) {
  if (precision == Precision::fixed16) return function(Half{});
  return precision == Precision::float64 ? function(double{}) : function(float{});
}

}  // namespace detail
}  // namespace latko
