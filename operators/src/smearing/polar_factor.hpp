// The unitary factor W of a 3 × 3 matrix V = W H, with H Hermitian and not negative.
#pragma once

#include <latko/core/site_algebra.hpp>

namespace latko::detail {

/// The sum, the sum of pair products and the product of three numbers.
template <class V>
struct Invariants {
  V sum;
  V pairs;
  V product;
};

/// Those of the square roots: u, v and w, with u² = sum + 2 v and v² = pairs + 2 u w. Unlike the
/// numbers themselves they are smooth where some coincide. u is the largest root of
/// (u² − sum)² − 4 pairs − 8 u w. The start is above it by under a tenth of the way to the next
/// root, from where four of Newton's steps reach rounding.
template <class V>
LATKO_INLINE Invariants<V> invariants_of_roots(const Invariants<V>& g) {
  const V w = square_root(g.product);
  V u = square_root(g.sum + 2 * square_root(g.pairs + 2 * w * square_root(3 * g.sum)));
  LATKO_UNROLL
  for (int step = 0; step < 4; ++step) {
    const V v = 0.5 * (u * u - g.sum);
    u -= (v * v - g.pairs - 2 * u * w) / (2 * (u * v - w));
  }
  return {u, square_root(g.pairs + 2 * u * w), w};
}

/// What the closed form needs of V.
template <class V>
struct PolarParts {
  ColorMatrix<V, 3> cofactors;
  Complex<V> determinant;
  Invariants<V> squares;  // of the singular values

  LATKO_INLINE explicit PolarParts(const ColorMatrix<V, 3>& v)
      : cofactors{{cross(v[1], v[2]), cross(v[2], v[0]), cross(v[0], v[1])}},
        determinant(contract(v[0], cofactors[0])),
        squares{real_dot(v, v), real_dot(cofactors, cofactors),
                real_dot(determinant, determinant)} {}
};

/// By Cayley and Hamilton, (u v − w) W = u w V†⁻¹ + (u² − v) V − V V† V. A step of Newton and
/// Schulz then removes what two small singular values leave of rounding.
template <class V>
LATKO_INLINE ColorMatrix<V, 3> closed_polar_factor(const ColorMatrix<V, 3>& m,
                                                   const PolarParts<V>& parts) {
  const Invariants<V> s = invariants_of_roots(parts.squares);
  const V scale = 1 / (s.sum * s.pairs - s.product);
  const Complex<V> factor = scale * s.sum / s.product * parts.determinant;
  ColorMatrix<V, 3> w;
  LATKO_UNROLL
  for (int row = 0; row < 3; ++row) w[row] = factor * conj(parts.cofactors[row]);
  auto polynomial = -scale * gram(m);
  add_to_diagonal(polynomial, scale * (s.sum * s.sum - s.pairs));
  add_product(w, polynomial, m);

  polynomial = -0.5 * gram(w);
  add_to_diagonal(polynomial, 1.5);
  return polynomial * w;
}

namespace svd {

using Row = ColorVector<double, 3>;
using Rows = ColorMatrix<double, 3>;

// Of a matrix whose largest real is 1, rows with less than this squared norm count as zero.
inline constexpr double kNegligible = 1e-60;

/// Rotates rows i and j of m until they are orthogonal, and those of `left` alike. Returns whether
/// that changed them. Row i ends up the longer.
LATKO_INLINE bool rotate(Rows& m, Rows& left, int i, int j) {
  const double a = real_dot(m[i], m[i]);
  const double b = real_dot(m[j], m[j]);
  const Complex<double> overlap = contract(m[i], conj(m[j]));
  const double size2 = real_dot(overlap, overlap);
  const bool is_skew = size2 > 1e-29 * a * b && a > kNegligible && b > kNegligible;
  if (!is_skew && a >= b) return false;
  // The longest unit combination is along m_i + t m_j, or along conj(t) m_i + m_j if b > a.
  const double gap = std::fabs(a - b) / 2;
  const Complex<double> t = (is_skew ? 1 / (gap + std::sqrt(gap * gap + size2)) : 0.0) * overlap;
  const double norm = 1 / std::sqrt(1 + real_dot(t, t));
  const Complex<double> one{norm, 0};
  const Complex<double> c = a >= b ? one : norm * conj(t);
  const Complex<double> s = a >= b ? norm * t : one;
  const auto turn = [&](Rows& rows) {
    const Row first = rows[i];
    rows[i] = c * first;
    rows[i] += s * rows[j];
    rows[j] = conj(c) * rows[j];
    rows[j] -= conj(s) * first;
  };
  turn(m);
  turn(left);
  return true;
}

LATKO_INLINE Row normalized(const Row& row) { return 1 / std::sqrt(real_dot(row, row)) * row; }

/// Orthogonal rows in falling order, normalised. Those that are zero are made up.
LATKO_INLINE Rows completed(const Rows& m) {
  const auto axis = [](int i) { return Row{{{i == 0 ? 1.0 : 0, 0}, {i == 1 ? 1.0 : 0, 0}, {}}}; };
  Rows unit;
  unit[0] = normalized(real_dot(m[0], m[0]) <= kNegligible ? axis(0) : m[0]);
  unit[1] = real_dot(m[1], m[1]) > kNegligible
                ? m[1]
                : axis(real_dot(unit[0][0], unit[0][0]) < 0.5 ? 0 : 1);
  unit[1] -= contract(conj(unit[0]), unit[1]) * unit[0];
  unit[1] = normalized(unit[1]);
  unit[2] = last_row(unit);
  const Complex<double> phase = contract(conj(unit[2]), m[2]);
  const double size2 = real_dot(phase, phase);
  if (size2 > kNegligible) unit[2] = 1 / std::sqrt(size2) * phase * unit[2];
  return unit;
}

}  // namespace svd

/// One-sided Jacobi: rotations A† make the rows of V orthogonal, so that A† V = Σ B†.
LATKO_INLINE ColorMatrix<double, 3> polar_factor_by_svd(ColorMatrix<double, 3> m) {
  constexpr int kMostSweeps = 40;
  double largest = 0;
  LATKO_UNROLL
  for (int i = 0; i < kRealsOf<svd::Rows>; ++i)
    largest = std::fmax(largest, std::fabs(real_at(m, i)));
  LATKO_UNROLL
  for (int i = 0; i < kRealsOf<svd::Rows>; ++i) real_at(m, i) /= largest > 0 ? largest : 1;
  svd::Rows left{};
  add_to_diagonal(left, 1.0);
  bool turned = true;
  for (int sweep = 0; turned && sweep < kMostSweeps; ++sweep) {
    turned = svd::rotate(m, left, 0, 1);
    turned |= svd::rotate(m, left, 0, 2);
    turned |= svd::rotate(m, left, 1, 2);
  }
  return adjoint(left) * svd::completed(m);
}

}  // namespace latko::detail
