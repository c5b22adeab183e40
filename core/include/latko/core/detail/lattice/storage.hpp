// Turns site objects into the words that a field stores, and back.
//
// In half precision a 32-bit word holds two numbers n, each standing for (n − 2^15) × scale.
// Integer conversions are slow on GPUs, so n is instead dropped into the mantissa of 2^23, and one
// fused multiply-add does the rest. That is exact because a scale has only 8 significant bits.
#pragma once

#include <cmath>
#include <cstdint>

#include <latko/core/detail/device/intrinsics.hpp>
#include <latko/core/precision.hpp>
#include <latko/core/site_algebra.hpp>

namespace latko::detail {

/// 16-bit storage without a scale, for numbers up to 1 in size, as those of a unitary matrix are.
struct UnitHalf {};

template <class T>
using WordOf = std::conditional_t<std::is_floating_point_v<T>, T, std::uint32_t>;

/// Half ends with its scale.
template <class T>
LATKO_INLINE constexpr int words_for(int reals) {
  if (std::is_floating_point_v<T>) return reals;
  return reals / 2 + (std::is_same_v<T, Half> ? 1 : 0);
}

template <class T>
LATKO_INLINE constexpr double bytes_for(int reals) {
  return static_cast<double>(words_for<T>(reals) * sizeof(WordOf<T>));
}

template <class T, class Value>
using Record = Array<Simd<WordOf<T>, kWidthOf<LaneOf<Value>>>, words_for<T>(kRealsOf<Value>)>;

inline constexpr float kUnitScale = 0x1.02p-15F;
inline constexpr float kLargestNumber = 32767;
inline constexpr float kBias = 0x1p15F;

/// It takes a copy, because a GPU would read device memory for memcpy one byte at a time.
template <class To, class From>
LATKO_INLINE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

template <class F>
LATKO_INLINE F larger_magnitude(const F& so_far, const F& x) {
  if constexpr (kWidthOf<F> == 1) {
    return fmaxf(so_far, fabsf(x));
  } else {
    using Bits = Simd<std::int32_t, kWidthOf<F>>;
    const Bits a = same_bits<Bits>(so_far);
    const Bits b = same_bits<Bits>(x) & 0x7fffffff;
    return same_bits<F>(a > b ? a : b);
  }
}

/// What a 16-bit zero stands for in `Biased`.
inline constexpr float kBiasedZero = 0x1p23F + kBias;

/// A site object in 16 bits, whose reals are (numbers − kBiasedZero) × scale.
template <class Value>
struct Biased {
  Value numbers;
  LaneOf<Value> scale;
};

template <class T, class Value>
LATKO_INLINE Biased<Value> unpack_halves(const Record<T, Value>& record) {
  using F = LaneOf<Value>;
  constexpr std::uint32_t kTwoToThe23 = 0x4B000000;
  Biased<Value> biased{{}, broadcast<F>(kUnitScale)};
  if constexpr (std::is_same_v<T, Half>) biased.scale = same_bits<F>(record[kRealsOf<Value> / 2]);
  LATKO_UNROLL
  for (int i = 0; i < kRealsOf<Value>; ++i)
    real_at(biased.numbers, i) = same_bits<F>(half_of(record[i / 2], i % 2 == 1, kTwoToThe23));
  return biased;
}

template <class T, class Value>
LATKO_INLINE Value decode(const Record<T, Value>& record) {
  using V = LaneOf<Value>;
  constexpr int kReals = kRealsOf<Value>;
  Value value;
  if constexpr (std::is_floating_point_v<T>) {
    LATKO_UNROLL
    for (int i = 0; i < kReals; ++i) real_at(value, i) = convert<V>(record[i]);
  } else {
    const auto [numbers, scale] = unpack_halves<T, Array<Simd<float, kWidthOf<V>>, kReals>>(record);
    LATKO_UNROLL
    for (int i = 0; i < kReals; ++i) {
      if constexpr (kTiled) {
        real_at(value, i) = convert<V>(fmaf(numbers[i], scale, -kBiasedZero * scale));
      } else {
        real_at(value, i) =
            convert<V>((numbers[i] - kBiasedZero) * scale);  // not every CPU can fuse
      }
    }
  }
  return value;
}

template <class T, class Value>
LATKO_INLINE Record<T, Value> encode(const Value& value) {
  constexpr int kWidth = kWidthOf<LaneOf<Value>>;
  constexpr int kReals = kRealsOf<Value>;
  using Word = Simd<WordOf<T>, kWidth>;
  Record<T, Value> record;
  if constexpr (std::is_floating_point_v<T>) {
    LATKO_UNROLL
    for (int i = 0; i < kReals; ++i) record[i] = convert<Word>(real_at(value, i));
  } else {
    using F = Simd<float, kWidth>;
    static_assert(kReals % 2 == 0);
    F scale = broadcast<F>(kUnitScale);
    if constexpr (std::is_same_v<T, Half>) {
      F largest = broadcast<F>(1e-30F);  // keeps the reciprocal finite
      LATKO_UNROLL
      for (int i = 0; i < kReals; ++i)
        largest = larger_magnitude(largest, convert<F>(real_at(value, i)));
      record[kReals / 2] =
          (same_bits<Word>(largest * (1 / kLargestNumber)) + 0xFFFFU) & 0xFFFF0000U;
      scale = same_bits<F>(record[kReals / 2]);
    }
    // Adding 1.5 × 2^23 rounds to a whole number, and leaves it in the low bits.
    constexpr float kShift = 0x1.8p23F + kBias;
    const F reciprocal = 1 / scale;
    LATKO_UNROLL
    for (int i = 0; i < kReals; i += 2) {
      record[i / 2] =
          low_halves(same_bits<Word>(convert<F>(real_at(value, i)) * reciprocal + kShift),
                     same_bits<Word>(convert<F>(real_at(value, i + 1)) * reciprocal + kShift));
    }
  }
  return record;
}

/// Reads a site object whose words are `stride` apart, with consecutive lanes.
template <class T, class Value>
LATKO_INLINE Record<T, Value> read_strided(const WordOf<T>* source, std::size_t stride) {
  Record<T, Value> record;
  LATKO_UNROLL
  for (int i = 0; i < kRealsOf<decltype(record)>; ++i) {
    record[i] = load_lanes<LaneOf<decltype(record)>>(source + i * stride);
  }
  return record;
}

template <class T, class Value>
LATKO_INLINE Value load_strided(const WordOf<T>* source, std::size_t stride) {
  return decode<T, Value>(read_strided<T, Value>(source, stride));
}

template <class T, class Value>
LATKO_INLINE void store_strided(WordOf<T>* target, std::size_t stride, const Value& value) {
  const auto record = encode<T>(value);
  LATKO_UNROLL
  for (int i = 0; i < kRealsOf<Record<T, Value>>; ++i) store_lanes(target + i * stride, record[i]);
}

}  // namespace latko::detail
