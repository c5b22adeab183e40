// The exponential of a traceless anti-Hermitian matrix, and its derivative. Both are
// Taylor series after scaling, so they have no special case at zero or at equal eigenvalues.
#pragma once

#include <latko/core/site_algebra.hpp>

namespace latko::detail {

// For a norm of at most 1, the next term is below rounding.
inline constexpr int kTaylorTerms = 17;

/// Halves x until the norm of every lane is at most 1, and returns how often.
template <class V, int N>
LATKO_INLINE int halve_until_small(ColorMatrix<V, N>& x) {
  constexpr int kMostHalvings = 60;
  const V norms = real_dot(x, x);
  double largest = 0;
  for (int lane = 0; lane < kWidthOf<V>; ++lane) largest = std::fmax(largest, lane_of(norms, lane));
  int halvings = 0;
  double factor = 1;
  for (; largest * factor * factor > 1 && halvings < kMostHalvings; ++halvings) factor /= 2;
  x = factor * x;
  return halvings;
}

/// For N up to 3, X³ = t X + d with t = tr X² / 2, so the series runs on the coefficients of 1, X
/// and X².
template <class V, int N>
LATKO_INLINE ColorMatrix<V, N> series_of_three(const ColorMatrix<V, N>& x) {
  const V t = -0.5 * real_dot(x, x);
  const V d = N == 3 ? determinant(x).im : V{};  // it is imaginary
  Complex<V> a{broadcast<V>(1), V{}};
  Complex<V> b{};
  Complex<V> c{};
  LATKO_UNROLL
  for (int k = kTaylorTerms; k > 0; --k) {
    const double share = 1.0 / k;
    const Complex<V> next_a{1 - share * d * c.im, share * d * c.re};
    a += t * c;
    c = share * b;
    b = share * a;
    a = next_a;
  }
  // X² = −X X†
  ColorMatrix<V, N> result = b * x;
  result += Complex<V>{-c.re, -c.im} * gram(x);
  LATKO_UNROLL
  for (int i = 0; i < N; ++i) result[i][i] = result[i][i] + a;
  return result;
}

/// The same for any N, with X^N = Σ_k e_k X^(N−k). Newton's identities give the e_k from the traces
/// p_k = tr X^k.
template <class V, int N>
LATKO_INLINE ColorMatrix<V, N> series_of_any(const ColorMatrix<V, N>& x) {
  Array<Complex<V>, N + 1> p{};
  Array<Complex<V>, N + 1> e{};
  ColorMatrix<V, N> power = x;
  LATKO_UNROLL
  for (int k = 2; k <= N; ++k) {
    e[k] = p[k] = -dot(x, power);
    if (k < N) power = power * x;
    LATKO_UNROLL
    for (int i = 2; i < N - 1; ++i) {
      if (i < k - 1) e[k] -= e[i] * p[k - i];
    }
    e[k] = (1.0 / k) * e[k];
  }
  Array<Complex<V>, N> c{};  // of 1, X, X², …
  c[0].re = broadcast<V>(1);
  LATKO_UNROLL_BY(1)
  for (int k = kTaylorTerms; k > 0; --k) {
    const Complex<V> highest = c[N - 1];
    LATKO_UNROLL
    for (int i = N - 1; i >= 0; --i)
      c[i] = (1.0 / k) * multiply_add(highest, e[N - i], i > 0 ? c[i - 1] : Complex<V>{});
    c[0].re += 1;
  }
  ColorMatrix<V, N> result = c[N - 1] * x;
  LATKO_UNROLL
  for (int k = N - 2; k >= 0; --k) {
    LATKO_UNROLL
    for (int i = 0; i < N; ++i) result[i][i] += c[k];
    if (k > 0) result = result * x;
  }
  return result;
}

template <class V, int N>
LATKO_INLINE ColorMatrix<V, N> exponential(ColorMatrix<V, N> x) {
  const int halvings = halve_until_small(x);
  if constexpr (N <= 3) {
    x = series_of_three(x);
  } else {
    x = series_of_any(x);
  }
  for (int i = 0; i < halvings; ++i) x = x * x;
  return x;
}

/// The derivative with respect to X from that with respect to exp(X). It is the change of exp(X†)
/// in the direction `bar`.
template <class V, int N>
LATKO_INLINE ColorMatrix<V, N> exponential_backward(const ColorMatrix<V, N>& x,
                                                    const ColorMatrix<V, N>& bar) {
  auto y = adjoint(x);
  const int halvings = halve_until_small(y);
  ColorMatrix<V, N> value{};
  ColorMatrix<V, N> change{};
  add_to_diagonal(value, 1);
  LATKO_UNROLL_BY(1)
  for (int k = kTaylorTerms + 1; k > 0; --k) {
    const double share = 1.0 / k;
    change = y * change;
    add_product(change, bar, value);
    change = share * change;
    value = share * (y * value);
    add_to_diagonal(value, 1);
  }
  for (int i = 0; i < halvings; ++i) {
    auto sum = change * value;
    add_product(sum, value, change);
    change = 0.5 * sum;
    value = value * value;
  }
  return change;
}

}  // namespace latko::detail
