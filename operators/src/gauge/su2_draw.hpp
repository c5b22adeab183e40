// SU(2) matrices by their first rows, and draws from the weight exp(α Re tr X / 2).
#pragma once

#include <latko/core/detail/lattice/lane_random.hpp>

namespace latko::detail {

/// The matrix with the rows (a, b) and (−b*, a*).
template <class V>
struct Su2Row {
  Complex<V> a;
  Complex<V> b;

  LATKO_INLINE Su2Row operator*(const Su2Row& right) const {
    return {a * right.a - b * conj(right.b), a * right.b + b * conj(right.a)};
  }

  /// Multiplies from the left, within the rows i and j.
  template <int N>
  LATKO_INLINE void rotate(ColorMatrix<V, N>& m, int i, int j) const {
    const ColorVector<V, N> upper = a * m[i] + b * m[j];
    m[j] = conj(a) * m[j] - conj(b) * m[i];
    m[i] = upper;
  }
};

/// Draws X from the Haar measure times exp(α x), where x = Re tr X / 2 and α ≥ 0.
///
/// x has the density √(1 − x²) exp(α x), and each lane tries until it accepts one. Kennedy and
/// Pendleton propose δ = 1 − x from √δ exp(−α δ), and accept with √(1 − δ / 2). For a small α it is
/// better to propose from the Haar measure, and accept with exp(−α δ). At least 45% are accepted.
///
/// It uses the draws `first_draw` + i × `draw_stride` of the site's stream.
template <class V>
LATKO_INLINE_ON_GPU Su2Row<V> draw_su2(V alpha, RandomKey key, LaneWords<V> site,
                                       std::uint32_t first_draw, std::uint32_t draw_stride) {
  // (2 / π)^⅓, where both ways accept equally often.
  constexpr double kSmall = 0.86;
  const V one = broadcast<V>(1);
  const V inverse = 1 / (alpha < kSmall ? one : alpha);
  V delta{};
  V is_open = one;
  for (std::uint32_t draw = first_draw + draw_stride; sum_lanes(is_open) > 0;
       draw += 2 * draw_stride) {
    const Array<V, 2> r = uniform_pair<V>(key, site, draw);
    const Array<V, 2> s = uniform_pair<V>(key, site, draw + draw_stride);
    const V sine = lane_sin_pi<V>(r[0] - 0.5);
    const V logarithm = lane_log(r[1]);
    const V proposal = alpha < kSmall ? 1 - square_root(s[0]) * sine
                                      : -(logarithm + sine * sine * lane_log(s[0])) * inverse;
    const V excess =
        alpha < kSmall ? logarithm + alpha * proposal : s[1] * s[1] - 1 + 0.5 * proposal;
    delta = is_open > 0 ? proposal : delta;
    // A NaN ends the loop too.
    is_open = excess > 0 ? is_open : V{};
  }

  // The other three components point anywhere: (cos θ, sin θ exp(2 i φ)), with |φ| ≤ π / 2.
  const Array<V, 2> r = uniform_pair<V>(key, site, first_draw);
  const V squared = delta * (2 - delta);
  const V radius = square_root<V>(squared < 0 ? V{} : squared);
  const V cos_theta = 2 * r[0] - 1;
  const V turn = r[1] - 0.5;
  const Complex<V> half{lane_sin_pi<V>(0.5 - (turn < 0 ? -turn : turn)), lane_sin_pi(turn)};
  const V across = radius * square_root<V>(1 - cos_theta * cos_theta);
  return {{1 - delta, radius * cos_theta}, across * (half * half)};
}

}  // namespace latko::detail
