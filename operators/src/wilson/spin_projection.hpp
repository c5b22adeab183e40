// (1 + s γ_μ) has rank two for s = ±1, so a hop carries only half a spinor through the link.
//
// In the chiral basis each row of γ_μ has one entry. Upper row a has the phase φ_a in column
// partner(a), and that lower row has conj(φ_a) in column a. With h_a = ψ_a + s φ_a ψ_partner(a),
// the upper components of (1 + s γ_μ) ψ are h_a and the lower ones s conj(φ_a) h_a.
#pragma once

#include <latko/core/lattice/gamma.hpp>

namespace latko::detail {

/// a + s i^turns b. The sign s is a run-time factor, which a fused multiply-add takes for free.
template <class V>
LATKO_INLINE Complex<V> add_turned(const Complex<V>& a, const V& s, int turns,
                                   const Complex<V>& b) {
  if (turns == 0) return {a.re + s * b.re, a.im + s * b.im};
  if (turns == 1) return {a.re - s * b.im, a.im + s * b.re};
  if (turns == 2) return {a.re - s * b.re, a.im - s * b.im};
  return {a.re + s * b.im, a.im - s * b.re};
}

template <int Mu, class V, int N>
LATKO_INLINE HalfSpinor<V, N> project(const Spinor<V, N>& psi, const V& s) {
  HalfSpinor<V, N> h;
  LATKO_UNROLL
  for (int a = 0; a < 2; ++a) {
    LATKO_UNROLL
    for (int c = 0; c < N; ++c) {
      h[a][c] = add_turned(psi[a][c], s, quarter_turns(Mu, a), psi[partner_spin(Mu, a)][c]);
    }
  }
  return h;
}

/// The same for a spinor whose reals are all too large by `bias`. For whole numbers it is exact,
/// and takes one operation for each h in place of one for each ψ.
template <int Mu, class V, int N>
LATKO_INLINE HalfSpinor<V, N> project_biased(Spinor<V, N> psi, const V& s, const V& bias) {
  const Complex<V> both{bias, bias};
  LATKO_UNROLL
  for (int a = 0; a < 2; ++a) {
    const Complex<V> excess = add_turned(both, s, quarter_turns(Mu, a), both);
    LATKO_UNROLL
    for (int c = 0; c < N; ++c) psi[a][c] -= excess;
  }
  return project<Mu>(psi, s);
}

/// Adds to `sum` the two components that come from weight × h_a.
template <int Mu, class V, int N>
LATKO_INLINE void add_expanded(Spinor<V, N>& sum, const V& s, int a, const V& weight,
                               const ColorVector<V, N>& h) {
  auto& lower = sum[partner_spin(Mu, a)];
  LATKO_UNROLL
  for (int c = 0; c < N; ++c) {
    sum[a][c] += weight * h[c];
    lower[c] = add_turned<V>(lower[c], s * weight, (4 - quarter_turns(Mu, a)) % 4, h[c]);
  }
}

}  // namespace latko::detail
