// The traits of the group Sp(N): the matrices of SU(N) with U Ω Uᵀ = Ω, where Ω = (0 1; −1 0) in
// blocks of N / 2. They have the form U = (A B; −B* A*). special_unitary.hpp explains the members.
#pragma once

#include <string_view>

#include <latko/core/site_algebra.hpp>

namespace latko::detail {

template <int N>
struct Symplectic {
  static constexpr int kColors = N;
  static constexpr char kLetters[] = {'S', 'p', '(', '0' + N, ')'};
  static constexpr std::string_view kName{kLetters, sizeof kLetters};
  static constexpr int kGenerators = N * (N + 1) / 2;
  static constexpr bool kIsSymplectic = true;
  static constexpr int kHalf = N / 2;

  /// (−b*, a*) from the row (a, b).
  template <class V>
  LATKO_INLINE static ColorVector<V, N> partner(const ColorVector<V, N>& row) {
    ColorVector<V, N> lower;
    LATKO_UNROLL
    for (int i = 0; i < N; ++i) lower[i] = i < kHalf ? -conj(row[i + kHalf]) : conj(row[i - kHalf]);
    return lower;
  }

  template <class V>
  LATKO_INLINE static ColorMatrix<V, N> to_algebra(const ColorMatrix<V, N>& m) {
    ColorMatrix<V, N> x = traceless_antihermitian(m);
    LATKO_UNROLL
    for (int i = 0; i < kHalf; ++i) {
      x[i] = 0.5 * (x[i] - partner(x[i + kHalf]));
      x[i + kHalf] = partner(x[i]);
    }
    return x;
  }

  template <class V>
  LATKO_INLINE static V squared_distance(const ColorMatrix<V, N>& u, const V& one) {
    auto excess = gram(u);
    add_to_diagonal(excess, -one);
    V sum = real_dot(excess, excess);
    LATKO_UNROLL
    for (int i = 0; i < kHalf; ++i) {
      const auto row = partner(u[i]) - u[i + kHalf];
      sum += real_dot(row, row);
    }
    return sum;
  }

  template <class V>
  LATKO_INLINE static ColorMatrix<V, N> reunitarized(ColorMatrix<V, N> u, const V& one) {
    LATKO_UNROLL
    for (int row = 0; row < kHalf; ++row) {
      for (int above = 0; above < row; ++above) {
        u[row] -= dot(u[above], u[row]) * u[above];
        u[row] -= dot(u[above + kHalf], u[row]) * u[above + kHalf];
      }
      u[row] = 1 / square_root(real_dot(u[row], u[row]) + (1 - one)) * u[row];
      u[row + kHalf] = partner(u[row]);
    }
    return u;
  }
};

}  // namespace latko::detail
