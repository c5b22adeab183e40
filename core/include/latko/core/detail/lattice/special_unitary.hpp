// The traits of the group SU(N).
#pragma once

#include <string_view>

#include <latko/core/site_algebra.hpp>

namespace latko::detail {

/// In its functions, `one` is 1 in the lanes that hold a link, and 0 in those that hold zeros.
template <int N>
struct SpecialUnitary {
  static constexpr int kColors = N;
  static constexpr char kLetters[] = {'S', 'U', '(', '0' + N, ')'};
  static constexpr std::string_view kName{kLetters, sizeof kLetters};
  static constexpr int kGenerators = N * N - 1;
  /// Whether U Ω Uᵀ = Ω for an antisymmetric Ω.
  static constexpr bool kIsSymplectic = N == 2;

  /// The orthogonal projection to the Lie algebra.
  template <class V>
  LATKO_INLINE static ColorMatrix<V, N> to_algebra(const ColorMatrix<V, N>& m) {
    return traceless_antihermitian(m);
  }

  /// |U U† − 1|² + |last row − that of an SU(N) matrix|²
  template <class V>
  LATKO_INLINE static V squared_distance(const ColorMatrix<V, N>& u, const V& one) {
    auto excess = gram(u);
    add_to_diagonal(excess, -one);
    const auto row = last_row(u) - u[N - 1];
    return real_dot(excess, excess) + real_dot(row, row);
  }

  /// By Gram-Schmidt on the rows.
  template <class V>
  LATKO_INLINE static ColorMatrix<V, N> reunitarized(ColorMatrix<V, N> u, const V& one) {
    LATKO_UNROLL
    for (int row = 0; row < N - 1; ++row) {
      for (int above = 0; above < row; ++above)
        u[row] -= contract(conj(u[above]), u[row]) * u[above];
      u[row] = 1 / square_root(real_dot(u[row], u[row]) + (1 - one)) * u[row];
    }
    u[N - 1] = last_row(u);
    return u;
  }
};

}  // namespace latko::detail
