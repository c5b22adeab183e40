#pragma once

#include <type_traits>

namespace latko {

enum class Precision { float32, float64 };

template <class T>
inline constexpr Precision kPrecisionOf =
    std::is_same_v<T, double> ? Precision::float64 : Precision::float32;

constexpr const char* name_of(Precision precision) {
  return precision == Precision::float64 ? "double" : "single";
}

namespace detail {

/// Maps a run-time precision to a type: `function` gets a value of it.
template <class Function>
auto with_precision(Precision precision, const Function& function) {
  return precision == Precision::float64 ? function(double{}) : function(float{});
}

}  // namespace detail
}  // namespace latko
