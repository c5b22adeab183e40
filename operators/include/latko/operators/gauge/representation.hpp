#pragma once

#include <latko/core/error.hpp>
#include <latko/core/site_algebra.hpp>

namespace latko {

/// The adjoint link is the real matrix 2 tr(T^a U T^b U†). The generators are half the Pauli or
/// Gell-Mann matrices, in their usual order.
enum class Representation { fundamental, adjoint };

/// The number of colour components of a fermion of SU(colors).
constexpr int dimension_of(Representation rep, int colors) {
  return rep == Representation::adjoint ? colors * colors - 1 : colors;
}

namespace detail {

/// Generator a of SU(N): for each k, the symmetric and antisymmetric ones that join j < k to k, and
/// then the diagonal one that ends at k.
template <class V, int N>
LATKO_INLINE ColorMatrix<V, N> generator(int a) {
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

template <int N, Representation Rep>
struct Fermions {
  static constexpr int kGroup = N;
  static constexpr int kColors = dimension_of(Rep, N);
  static constexpr bool kIsReal = Rep == Representation::adjoint;

  /// The matrix by which the group element u acts on these fermions.
  template <class V>
  LATKO_INLINE static ColorMatrix<V, kColors> represent(const ColorMatrix<V, N>& u) {
    if constexpr (!kIsReal) {
      return u;
    } else {
      ColorMatrix<V, kColors> result{};
      for (int b = 0; b < kColors; ++b) {
        const auto rotated = u * generator<V, N>(b) * adjoint(u);
        for (int a = 0; a < kColors; ++a)
          result[a][b].re = 2 * real_dot(generator<V, N>(a), rotated);
      }
      return result;
    }
  }

  /// Adds the derivative of Re a† R(u) b with respect to u, R being that matrix.
  template <class V>
  LATKO_INLINE static void add_link_derivative(ColorMatrix<V, N>& sum,
                                               [[maybe_unused]] const ColorMatrix<V, N>& u,
                                               const ColorVector<V, kColors>& a,
                                               const ColorVector<V, kColors>& b) {
    if constexpr (!kIsReal) {
      add_outer_product(sum, a, b);
    } else {
      const auto left = in_generators<N>(2 * a);
      const auto right = in_generators<N>(b);
      add_product(sum, left * u, adjoint(right));
      add_product(sum, adjoint(left) * u, right);
    }
  }

  /// In the adjoint representation, adds what row a of the derivative R̄ with respect to that matrix
  /// gives to the derivative with respect to u: 4 T^a u Σ_b R̄_ab T^b.
  template <class V>
  LATKO_INLINE static void add_row_derivative(ColorMatrix<V, N>& sum, const ColorMatrix<V, N>& u,
                                              int a, const Array<V, kColors>& row) {
    ColorVector<V, kColors> weights{};
    LATKO_UNROLL
    for (int b = 0; b < kColors; ++b) weights[b].re = 4 * row[b];
    add_product(sum, generator<V, N>(a) * u, in_generators<N>(weights));
  }
};

/// Maps a run-time group and representation to a type: `function` gets a Fermions.
template <class Function>
void with_fermions(int colors, Representation rep, const Function& function) {
  constexpr auto kFundamental = Representation::fundamental;
  constexpr auto kAdjoint = Representation::adjoint;
  if (colors == 2) {
    rep == kAdjoint ? function(Fermions<2, kAdjoint>{}) : function(Fermions<2, kFundamental>{});
  } else {
    rep == kAdjoint ? function(Fermions<3, kAdjoint>{}) : function(Fermions<3, kFundamental>{});
  }
}

/// The same for the number of a fermion's colour components alone.
template <class Function>
void with_fermion_colors(int colors, const Function& function) {
  if (colors == 2) return function(std::integral_constant<int, 2>{});
  if (colors == 3) return function(std::integral_constant<int, 3>{});
  require(colors == 8, "spinors have 2, 3 or 8 colours, not ", colors);
  function(std::integral_constant<int, 8>{});
}

}  // namespace detail
}  // namespace latko
