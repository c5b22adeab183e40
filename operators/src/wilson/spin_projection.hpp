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

/// Adds to `sum` the two components that come from h_a.
template <int Mu, class V, int N>
LATKO_INLINE void add_expanded(Spinor<V, N>& sum, const V& s, int a, const ColorVector<V, N>& h) {
  auto& lower = sum[partner_spin(Mu, a)];
  LATKO_UNROLL
  for (int c = 0; c < N; ++c) {
    sum[a][c] += h[c];
    lower[c] = add_turned(lower[c], s, (4 - quarter_turns(Mu, a)) % 4, h[c]);
  }
}

}  // namespace latko::detail
