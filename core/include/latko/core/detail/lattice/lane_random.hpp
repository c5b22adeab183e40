// Random numbers within a kernel, for all lanes at once. Random123 and the system's log and sin
// take one number at a time, which would leave most of a CPU's vector unit idle.
#pragma once

#include <latko/core/detail/lattice/storage.hpp>
#include <latko/core/random.hpp>

namespace latko::detail {

/// A word of 64 bits for each lane of V.
template <class V>
using LaneWords = Simd<std::uint64_t, kWidthOf<V>>;

/// The number in [1, 2) whose mantissa is the low 52 bits.
template <class V>
LATKO_INLINE V with_mantissa(const LaneWords<V>& bits) {
  return same_bits<V>((bits << 12U >> 12U) | std::uint64_t{0x3FF} << 52U);
}

/// Two numbers in (0, 1] with 52 random bits each. They are Philox4x32-10 of the counter (site,
/// stream, draw), as in random.hpp.
template <class V>
LATKO_INLINE Array<V, 2> uniform_pair(const RandomKey& key, const LaneWords<V>& site,
                                      std::uint32_t draw) {
  using Words = LaneWords<V>;
  constexpr std::uint64_t kLow = 0xFFFFFFFF;
  // Only the low half of each word counts.
  Words a = site;
  Words b = site >> 32U;
  Words c = Words{} + key.stream;
  Words d = Words{} + draw;
  LATKO_UNROLL
  for (std::uint64_t round = 0; round < 10; ++round) {
    const Words first = (a & kLow) * std::uint64_t{0xD2511F53};
    const Words second = (c & kLow) * std::uint64_t{0xCD9E8D57};
    a = second >> 32U ^ b ^ (key.seed + round * 0x9E3779B9);
    c = first >> 32U ^ d ^ ((key.seed >> 32U) + round * 0xBB67AE85);
    b = second;
    d = first;
  }
  return {{2 - with_mantissa<V>((a << 32U | (b & kLow)) >> 12U),
           2 - with_mantissa<V>((c << 32U | (d & kLow)) >> 12U)}};
}

/// ln x for a positive, normal x = 2^e m, as e ln 2 + 2 artanh((m − 1) / (m + 1)).
template <class V>
LATKO_INLINE V lane_log(const V& x) {
  const auto bits = same_bits<LaneWords<V>>(x);
  const V mantissa = with_mantissa<V>(bits);
  const V exponent = (with_mantissa<V>(bits >> 52U) - 1) * 0x1p52 - 1023;
  // With m between 1 / √2 and √2, the twelfth term of the series is below rounding.
  const V m = mantissa > M_SQRT2 ? 0.5 * mantissa : mantissa;
  const V e = mantissa > M_SQRT2 ? exponent + 1 : exponent;
  const V s = (m - 1) / (m + 1);
  V series{};
  LATKO_UNROLL
  for (int k = 21; k > 0; k -= 2) series = series * (s * s) + 2.0 / k;
  return M_LN2 * e + s * series;
}

/// sin(π x) for |x| ≤ ½, by its Taylor series.
template <class V>
LATKO_INLINE V lane_sin_pi(const V& x) {
  const V angle = M_PI * x;
  V series = broadcast<V>(1);
  LATKO_UNROLL
  for (int k = 21; k > 1; k -= 2) series = 1 - angle * angle * (1.0 / (k * (k - 1))) * series;
  return angle * series;
}

}  // namespace latko::detail
