// Gamma matrices in the chiral basis of docs/conventions.md, and how they act on spinors.
#pragma once

#include <latko/core/site_algebra.hpp>

namespace latko {

/// A product of gamma matrices. Its row a has one entry, i^turns[a], in column column[a].
struct Gamma {
  Array<int, kSpins> column{0, 1, 2, 3};
  Array<int, kSpins> turns{};
};

namespace detail {

/// The column of the entry in row 0 or 1 of γ_μ.
LATKO_INLINE constexpr int partner_spin(int mu, int upper) {
  return mu < 2 ? 3 - upper : 2 + upper;
}

/// That entry is i to this power: (i, i) for x, (−1, 1) for y, (i, −i) for z and (1, 1) for t.
LATKO_INLINE constexpr int quarter_turns(int mu, int upper) {
  if (mu == 0) return 1;
  if (mu == 1) return upper == 0 ? 2 : 0;
  if (mu == 2) return upper == 0 ? 1 : 3;
  return 0;
}

/// i^turns x
template <class V, class Value>
LATKO_INLINE Value turned(int turns, const Value& x) {
  const double sign = turns % 4 < 2 ? 1 : -1;
  return turns % 2 == 0 ? sign * x : broadcast<V>(Complex<double>{0, sign}) * x;
}

}  // namespace detail

/// γx, γy, γz or γt, for mu from 0 to 3.
LATKO_INLINE constexpr Gamma gamma(int mu) {
  Gamma g;
  for (int upper = 0; upper < 2; ++upper) {
    const int lower = detail::partner_spin(mu, upper);
    g.column[upper] = lower;
    g.column[lower] = upper;
    g.turns[upper] = detail::quarter_turns(mu, upper);
    g.turns[lower] = (4 - g.turns[upper]) % 4;
  }
  return g;
}

LATKO_INLINE constexpr Gamma operator*(const Gamma& a, const Gamma& b) {
  Gamma product;
  for (int row = 0; row < kSpins; ++row) {
    product.column[row] = b.column[a.column[row]];
    product.turns[row] = (a.turns[row] + b.turns[a.column[row]]) % 4;
  }
  return product;
}

LATKO_INLINE constexpr Gamma gamma5() { return gamma(0) * gamma(1) * gamma(2) * gamma(3); }

LATKO_INLINE constexpr Gamma operator-(const Gamma& g) {
  return g * Gamma{{0, 1, 2, 3}, {2, 2, 2, 2}};
}

LATKO_INLINE constexpr Gamma adjoint(const Gamma& g) {
  Gamma result;
  for (int row = 0; row < kSpins; ++row) {
    result.column[g.column[row]] = row;
    result.turns[g.column[row]] = (4 - g.turns[row]) % 4;
  }
  return result;
}

template <class V, int N>
LATKO_INLINE Spinor<V, N> operator*(const Gamma& g, const Spinor<V, N>& psi) {
  Spinor<V, N> result;
  LATKO_UNROLL
  for (int a = 0; a < kSpins; ++a) result[a] = detail::turned<V>(g.turns[a], psi[g.column[a]]);
  return result;
}

/// A matrix in spin and colour, as its columns. Column spin × N + colour is the solution for the
/// source of that spin and colour.
template <class V, int N>
using Propagator = Array<Spinor<V, N>, kSpins * N>;

template <class V, int N, int Columns>
LATKO_INLINE Propagator<V, N> operator*(const Gamma& g, Array<Spinor<V, N>, Columns> s) {
  for (auto& column : s.elements) column = g * column;
  return s;
}

template <class V, int N, int Columns>
LATKO_INLINE Propagator<V, N> operator*(const Array<Spinor<V, N>, Columns>& s, const Gamma& g) {
  Propagator<V, N> result;
  for (int j = 0; j < Columns; ++j)
    result[g.column[j / N] * N + j % N] = detail::turned<V>(g.turns[j / N], s[j]);
  return result;
}

template <class V, int N, int Columns>
LATKO_INLINE Complex<V> trace(const Array<Spinor<V, N>, Columns>& s) {
  Complex<V> sum{};
  for (int j = 0; j < Columns; ++j) sum += s[j][j / N][j % N];
  return sum;
}

/// (1 + Γ) / 2, which projects if Γ² = 1.
struct Projector {
  Gamma g;
};

LATKO_INLINE constexpr Projector projector(const Gamma& g) { return {g}; }

template <class Value>
LATKO_INLINE IfSiteObject<Value> operator*(const Projector& p, const Value& x) {
  return 0.5 * (x + p.g * x);
}

}  // namespace latko
