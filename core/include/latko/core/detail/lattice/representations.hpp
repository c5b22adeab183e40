// The traits of fermion representations. R(u) is the matrix by which a link u acts on the fermion.
#pragma once

#include <latko/core/lattice/groups.hpp>
#include <latko/core/site_algebra.hpp>

namespace latko::detail {

/// Generator a of SU(N): for each k, the symmetric and antisymmetric ones that join j < k to k, and
/// then the diagonal one that ends at k.
template <class V, int N>
LATKO_INLINE ColorMatrix<V, N> generator(int a) {
  static_assert(N <= 3);
  const int k = a < 3 ? 1 : 2;
  const int j = (a - (k * k - 1)) / 2;
  ColorMatrix<V, N> t{};
  if (j == k) {
    const double norm = k == 1 ? 0.5 : 0.28867513459481288225;  // 1 / √(2 k (k + 1))
    for (int i = 0; i <= k; ++i) t[i][i].re = broadcast<V>(i < k ? norm : -k * norm);
  } else if ((a - (k * k - 1)) % 2 == 0) {
    t[j][k].re = t[k][j].re = broadcast<V>(0.5);
  } else {
    t[j][k].im = broadcast<V>(-0.5);
    t[k][j].im = broadcast<V>(0.5);
  }
  return t;
}

/// Σ_a x_a T^a, for the generators above.
template <int N, class V>
LATKO_INLINE ColorMatrix<V, N> in_generators(const ColorVector<V, N * N - 1>& x) {
  ColorMatrix<V, N> m{};
  LATKO_UNROLL
  for (int k = 1; k < N; ++k) {
    const int first = k * k - 1;
    const double norm = k == 1 ? 0.5 : 0.28867513459481288225;
    LATKO_UNROLL
    for (int j = 0; j < N - 1; ++j) {
      if (j >= k) continue;
      const Complex<V>& odd = x[first + 2 * j + 1];
      m[j][k] = 0.5 * (x[first + 2 * j] + Complex<V>{odd.im, -odd.re});
      m[k][j] = 0.5 * (x[first + 2 * j] - Complex<V>{odd.im, -odd.re});
      m[j][j] += norm * x[first + 2 * k];
      m[k][k] -= norm * x[first + 2 * k];
    }
  }
  return m;
}

template <class G>
struct Fundamental {
  using Group = G;
  static constexpr Representation kRep = Representation::fundamental;
  static constexpr int kColors = G::kColors;
  static constexpr bool kIsReal = false;
  template <class V>
  using Link = ColorMatrix<V, G::kColors>;

  template <class V>
  LATKO_INLINE static Link<V> represent(const Link<V>& u) {
    return u;
  }

  /// Adds the derivative of Re a† R(u) b with respect to u.
  template <class V>
  LATKO_INLINE static void add_link_derivative(Link<V>& sum, const Link<V>& /*u*/,
                                               const ColorVector<V, kColors>& a,
                                               const ColorVector<V, kColors>& b) {
    add_outer_product(sum, a, b);
  }
};

template <class G>
struct Adjoint {
  using Group = G;
  static constexpr Representation kRep = Representation::adjoint;
  static constexpr int kN = G::kColors;
  static constexpr int kColors = kN * kN - 1;
  static constexpr bool kIsReal = true;
  template <class V>
  using Link = ColorMatrix<V, kN>;

  template <class V>
  LATKO_INLINE static ColorMatrix<V, kColors> represent(const Link<V>& u) {
    ColorMatrix<V, kColors> result{};
    for (int b = 0; b < kColors; ++b) {
      const auto rotated = u * generator<V, kN>(b) * adjoint(u);
      for (int a = 0; a < kColors; ++a)
        result[a][b].re = 2 * real_dot(generator<V, kN>(a), rotated);
    }
    return result;
  }

  template <class V>
  LATKO_INLINE static void add_link_derivative(Link<V>& sum, const Link<V>& u,
                                               const ColorVector<V, kColors>& a,
                                               const ColorVector<V, kColors>& b) {
    const auto left = in_generators<kN>(2 * a);
    const auto right = in_generators<kN>(b);
    add_product(sum, left * u, adjoint(right));
    add_product(sum, adjoint(left) * u, right);
  }

  /// Adds what row a of the derivative R̄ with respect to R(u) gives to the derivative with respect
  /// to u: 4 T^a u Σ_b R̄_ab T^b.
  template <class V>
  LATKO_INLINE static void add_row_derivative(Link<V>& sum, const Link<V>& u, int a,
                                              const Array<V, kColors>& row) {
    ColorVector<V, kColors> weights{};
    LATKO_UNROLL
    for (int b = 0; b < kColors; ++b) weights[b].re = 4 * row[b];
    add_product(sum, generator<V, kN>(a) * u, in_generators<kN>(weights));
  }
};

}  // namespace latko::detail
