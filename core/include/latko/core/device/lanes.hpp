// The lane type that site kernels are templates on: a scalar on a GPU, where a thread does one
// site, and a SIMD vector on a CPU, where each lane holds a site of another sub-lattice.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <latko/core/detail/device/tile.hpp>

namespace latko {
namespace detail {

template <class T, int Width>
struct SimdOf {
  // NOLINTNEXTLINE(modernize-use-using): GCC ignores the attribute on a dependent alias.
  typedef T type __attribute__((vector_size(Width * sizeof(T))));
};
template <class T>
struct SimdOf<T, 1> {
  using type = T;
};

template <class V, bool IsScalar = std::is_arithmetic_v<V>>
struct ElementOf {
  using type = V;
};
template <class V>
struct ElementOf<V, false> {
  using type = std::decay_t<decltype(std::declval<V>()[0])>;
};

}  // namespace detail

template <class T, int Width>
using Simd = typename detail::SimdOf<T, Width>::type;

template <class T>
inline constexpr int kNativeWidth = detail::kTiled ? 1 : kVectorBytes / static_cast<int>(sizeof(T));

/// The lane type for arithmetic in precision T.
template <class T>
using Lanes = Simd<T, kNativeWidth<T>>;

/// The number of sub-lattices is the same in every precision, so that all fields of a lattice
/// share one site order. A double-precision kernel takes them in two parts.
inline constexpr int kMaxLanes = kNativeWidth<float>;

template <class V>
using ScalarOf = typename detail::ElementOf<V>::type;

template <class V>
inline constexpr int kWidthOf = static_cast<int>(sizeof(V)) / static_cast<int>(sizeof(ScalarOf<V>));

template <class V>
LATKO_INLINE V broadcast(ScalarOf<V> value) {
  return value - V{};
}

template <class V>
LATKO_INLINE ScalarOf<V> lane_of(const V& v, [[maybe_unused]] int lane) {
  if constexpr (kWidthOf<V> == 1) {
    return v;
  } else {
    return v[lane];
  }
}

template <class V>
LATKO_INLINE void set_lane(V& v, [[maybe_unused]] int lane, ScalarOf<V> value) {
  if constexpr (kWidthOf<V> == 1) {
    v = value;
  } else {
    v[lane] = value;
  }
}

/// Converts lane by lane.
template <class To, class From>
LATKO_INLINE To convert(const From& from) {
  if constexpr (kWidthOf<To> == 1) {
    return static_cast<To>(from);
  } else {
    return __builtin_convertvector(from, To);
  }
}

/// Reads consecutive values and converts them to the precision of V.
template <class V, class T>
LATKO_INLINE V load_lanes(const T* source) {
  if constexpr (kWidthOf<V> == 1) {
    return static_cast<V>(*source);
  } else {
    Simd<T, kWidthOf<V>> stored;
    __builtin_memcpy(&stored, source, sizeof stored);
    return __builtin_convertvector(stored, V);
  }
}

template <class V, class T>
LATKO_INLINE void store_lanes(T* target, const V& v) {
  if constexpr (kWidthOf<V> == 1) {
    *target = static_cast<T>(v);
  } else {
    // Unlike memcpy, a typed store cannot alias a kernel's own arguments.
    // NOLINTNEXTLINE(modernize-use-using): as above.
    typedef T Stored __attribute__((vector_size(kWidthOf<V> * sizeof(T)), aligned(sizeof(T))));
    *reinterpret_cast<Stored*>(target) = __builtin_convertvector(v, Stored);
  }
}

template <class V>
LATKO_INLINE V square_root(V v) {
  LATKO_UNROLL
  for (int i = 0; i < kWidthOf<V>; ++i) set_lane(v, i, std::sqrt(lane_of(v, i)));
  return v;
}

/// Integers of the size and number of the lanes of V, as shuffles and selections need them.
template <class V>
using LaneIndices =
    Simd<std::conditional_t<sizeof(ScalarOf<V>) == 8, std::int64_t, std::int32_t>, kWidthOf<V>>;

/// Lane i of the result is lane `from[i]` of v, modulo the width.
template <class V>
LATKO_INLINE V shuffle(const V& v, [[maybe_unused]] const LaneIndices<V>& from) {
  if constexpr (kWidthOf<V> == 1) {
    return v;
  } else {
#if defined(__clang__) || defined(__CUDACC__)
    V result;
    LATKO_UNROLL
    for (int i = 0; i < kWidthOf<V>; ++i) result[i] = v[from[i] & (kWidthOf<V> - 1)];
    return result;
#else
    return __builtin_shuffle(v, from);
#endif
  }
}

/// The sum over lanes in double precision, as a fixed tree.
template <class V>
LATKO_INLINE double sum_lanes(const V& v) {
  if constexpr (kWidthOf<V> == 1) {
    return static_cast<double>(v);
  } else {
    constexpr int kHalf = kWidthOf<V> / 2;
    using Part = Simd<double, kHalf>;
    ScalarOf<V> values[kWidthOf<V>];
    store_lanes(values, v);
    return sum_lanes<Part>(load_lanes<Part>(values) + load_lanes<Part>(values + kHalf));
  }
}

}  // namespace latko
