// What lives on one site: complex numbers, colour vectors and matrices, and spinors. All are
// aggregates of a lane type V, so that one formula serves a GPU thread and a SIMD vector.
#pragma once

#include <latko/core/device/array.hpp>
#include <latko/core/device/lanes.hpp>

namespace latko {

template <class V>
struct Complex {
  V re;
  V im;
};

/// A square matrix of E, which is a Complex or, for real matrices, a lane type.
template <class E, int N>
struct Matrix {
  Array<Array<E, N>, N> rows;

  LATKO_INLINE Array<E, N>& operator[](int row) { return rows[row]; }
  LATKO_INLINE const Array<E, N>& operator[](int row) const { return rows[row]; }
};

inline constexpr int kSpins = 4;

template <class V, int N>
using ColorVector = Array<Complex<V>, N>;
template <class V, int N>
using ColorMatrix = Matrix<Complex<V>, N>;
template <class V, int N>
using Spinor = Array<ColorVector<V, N>, kSpins>;
template <class V, int N>
using HalfSpinor = Array<ColorVector<V, N>, kSpins / 2>;

/// Presents a site object as a flat list of reals, in the order in which fields store them.
template <class V>
struct Flat {
  using Lane = V;
  static constexpr int kReals = 1;
  template <class Self>
  LATKO_INLINE static auto& at(Self& value, int /*index*/) {
    return value;
  }
};
template <class V>
struct Flat<Complex<V>> {
  using Lane = V;
  static constexpr int kReals = 2;
  template <class Self>
  LATKO_INLINE static auto& at(Self& value, int index) {
    return index == 0 ? value.re : value.im;
  }
};
template <class E, int N>
struct Flat<Array<E, N>> {
  using Lane = typename Flat<E>::Lane;
  static constexpr int kReals = N * Flat<E>::kReals;
  template <class Self>
  LATKO_INLINE static auto& at(Self& value, int index) {
    return Flat<E>::at(value[index / Flat<E>::kReals], index % Flat<E>::kReals);
  }
};
template <class E, int N>
struct Flat<Matrix<E, N>> : Flat<Array<Array<E, N>, N>> {};

template <class Value>
using LaneOf = typename Flat<Value>::Lane;
template <class Value>
inline constexpr int kRealsOf = Flat<Value>::kReals;

template <class Value>
LATKO_INLINE auto& real_at(Value& value, int index) {
  return Flat<std::remove_const_t<Value>>::at(value, index);
}

/// Lane i of every real becomes its lane `from[i]`, modulo the width.
template <class Value>
LATKO_INLINE void shuffle_all(Value& value, const int* from) {
  const auto lanes = load_lanes<LaneIndices<LaneOf<Value>>>(from);
  LATKO_UNROLL
  for (int i = 0; i < kRealsOf<Value>; ++i) real_at(value, i) = shuffle(real_at(value, i), lanes);
}

// Sums and real multiples of any site object. A real is a plain number, or has one for each lane.

template <class Value, class Result = Value>
using IfSiteObject = std::enable_if_t<!std::is_same_v<Value, LaneOf<Value>>, Result>;
template <class Real, class Value>
using IfRealFor =
    std::enable_if_t<std::is_arithmetic_v<Real> || std::is_same_v<Real, LaneOf<Value>>,
                     IfSiteObject<Value>>;

template <class V, class Real>
LATKO_INLINE V as_lanes(const Real& real) {
  if constexpr (std::is_same_v<Real, V>) {
    return real;
  } else {
    return broadcast<V>(static_cast<ScalarOf<V>>(real));
  }
}

template <class Real, class Value>
LATKO_INLINE IfRealFor<Real, Value> operator*(const Real& factor, Value x) {
  const auto lanes = as_lanes<LaneOf<Value>>(factor);
  LATKO_UNROLL
  for (int i = 0; i < kRealsOf<Value>; ++i) real_at(x, i) *= lanes;
  return x;
}

template <class Value>
LATKO_INLINE IfSiteObject<Value, void> operator+=(Value& y, const Value& x) {
  LATKO_UNROLL
  for (int i = 0; i < kRealsOf<Value>; ++i) real_at(y, i) += real_at(x, i);
}

template <class Value>
LATKO_INLINE IfSiteObject<Value, void> operator-=(Value& y, const Value& x) {
  LATKO_UNROLL
  for (int i = 0; i < kRealsOf<Value>; ++i) real_at(y, i) -= real_at(x, i);
}

template <class Value>
LATKO_INLINE IfSiteObject<Value> operator+(Value y, const Value& x) {
  y += x;
  return y;
}

template <class Value>
LATKO_INLINE IfSiteObject<Value> operator-(Value y, const Value& x) {
  y -= x;
  return y;
}

template <class Value>
LATKO_INLINE IfSiteObject<Value> operator-(const Value& x) {
  return -1 * x;
}

/// Re(x† y), or Re tr(x† y) for matrices.
template <class Value>
LATKO_INLINE LaneOf<Value> real_dot(const Value& x, const Value& y) {
  LaneOf<Value> sum[2] = {};
  LATKO_UNROLL
  for (int i = 0; i < kRealsOf<Value>; ++i) sum[i % 2] += real_at(x, i) * real_at(y, i);
  return sum[0] + sum[1];
}

// Complex numbers.

/// The same number in every lane.
template <class V>
LATKO_INLINE Complex<V> broadcast(const Complex<double>& z) {
  return {as_lanes<V>(z.re), as_lanes<V>(z.im)};
}

template <class V>
LATKO_INLINE Complex<V> conj(const Complex<V>& z) {
  return {z.re, -z.im};
}
template <class V>
LATKO_INLINE Complex<V> operator*(const Complex<V>& a, const Complex<V>& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class V, class E, int N>
LATKO_INLINE Array<E, N> operator*(const Complex<V>& factor, Array<E, N> x) {
  LATKO_UNROLL
  for (int i = 0; i < N; ++i) x[i] = factor * x[i];
  return x;
}
template <class V, int N>
LATKO_INLINE ColorMatrix<V, N> operator*(const Complex<V>& factor, const ColorMatrix<V, N>& m) {
  return {factor * m.rows};
}

/// c + a b, grouped so that it compiles to four fused multiply-adds.
template <class V>
LATKO_INLINE Complex<V> multiply_add(const Complex<V>& a, const Complex<V>& b,
                                     const Complex<V>& c) {
  return {(c.re + a.re * b.re) - a.im * b.im, (c.im + a.re * b.im) + a.im * b.re};
}

/// exp(i angle)
template <class V>
LATKO_INLINE Complex<V> exp_i(const V& angle) {
  Complex<V> z{};
  for (int lane = 0; lane < kWidthOf<V>; ++lane) {
    set_lane(z.re, lane, std::cos(lane_of(angle, lane)));
    set_lane(z.im, lane, std::sin(lane_of(angle, lane)));
  }
  return z;
}

/// x† y, or tr(x† y) for matrices and propagators.
template <class Value>
LATKO_INLINE IfSiteObject<Value, Complex<LaneOf<Value>>> dot(const Value& x, const Value& y) {
  Complex<LaneOf<Value>> sum{};
  LATKO_UNROLL
  for (int i = 0; i < kRealsOf<Value>; i += 2)
    sum =
        multiply_add({real_at(x, i), -real_at(x, i + 1)}, {real_at(y, i), real_at(y, i + 1)}, sum);
  return sum;
}

// Colour vectors.

/// Σ_i a_i b_i, with neither conjugated.
template <class V, int N>
LATKO_INLINE Complex<V> contract(const ColorVector<V, N>& a, const ColorVector<V, N>& b) {
  Complex<V> sum = a[0] * b[0];
  LATKO_UNROLL
  for (int i = 1; i < N; ++i) sum = multiply_add(a[i], b[i], sum);
  return sum;
}

template <class V, int N>
LATKO_INLINE ColorVector<V, N> conj(ColorVector<V, N> x) {
  LATKO_UNROLL
  for (int i = 0; i < N; ++i) x[i] = conj(x[i]);
  return x;
}

template <class V>
LATKO_INLINE ColorVector<V, 3> cross(const ColorVector<V, 3>& a, const ColorVector<V, 3>& b) {
  ColorVector<V, 3> product;
  LATKO_UNROLL
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    product[i] = multiply_add({-a[k].re, -a[k].im}, b[j], a[j] * b[k]);
  }
  return product;
}

// Matrices.

template <class V, int N>
LATKO_INLINE ColorVector<V, N> operator*(const ColorMatrix<V, N>& m, const ColorVector<V, N>& x) {
  ColorVector<V, N> y;
  LATKO_UNROLL
  for (int i = 0; i < N; ++i) y[i] = contract(m[i], x);
  return y;
}

/// On each spin of a spinor, or each column of a propagator.
template <class V, int N, class E, int Inner, int Outer>
LATKO_INLINE auto operator*(const ColorMatrix<V, N>& m, Array<Array<E, Inner>, Outer> x) {
  LATKO_UNROLL
  for (int i = 0; i < Outer; ++i) x[i] = m * x[i];
  return x;
}

/// For some or all rows of a real matrix.
template <class V, int N, int Rows>
LATKO_INLINE ColorVector<V, Rows> operator*(const Array<Array<V, N>, Rows>& real,
                                            const ColorVector<V, N>& x) {
  ColorVector<V, Rows> y;
  LATKO_UNROLL
  for (int i = 0; i < Rows; ++i) {
    y[i] = real[i][0] * x[0];
    LATKO_UNROLL
    for (int k = 1; k < N; ++k) y[i] += real[i][k] * x[k];
  }
  return y;
}

namespace detail {

/// c += a b, or with `Adds` false c = a b.
template <bool Adds, class V, int N>
LATKO_INLINE void multiply(ColorMatrix<V, N>& c, const ColorMatrix<V, N>& a,
                           const ColorMatrix<V, N>& b) {
  LATKO_UNROLL
  for (int i = 0; i < N * N; ++i) {
    Complex<V> sum = Adds ? c[i / N][i % N] : a[i / N][0] * b[0][i % N];
    LATKO_UNROLL
    for (int k = Adds ? 0 : 1; k < N; ++k) sum = multiply_add(a[i / N][k], b[k][i % N], sum);
    c[i / N][i % N] = sum;
  }
}

/// A matrix of over three colours fills a CPU's registers, so inlining would only cost build time.
template <bool Adds, class V, int N>
LATKO_INLINE_ON_GPU void multiply_large(ColorMatrix<V, N>& c, const ColorMatrix<V, N>& a,
                                        const ColorMatrix<V, N>& b) {
  multiply<Adds>(c, a, b);
}

}  // namespace detail

template <class V, int N>
LATKO_INLINE ColorMatrix<V, N> operator*(const ColorMatrix<V, N>& a, const ColorMatrix<V, N>& b) {
  ColorMatrix<V, N> c;
  if constexpr (N > 3) {
    detail::multiply_large<false>(c, a, b);
  } else {
    detail::multiply<false>(c, a, b);
  }
  return c;
}

/// c += a b
template <class V, int N>
LATKO_INLINE void add_product(ColorMatrix<V, N>& c, const ColorMatrix<V, N>& a,
                              const ColorMatrix<V, N>& b) {
  if constexpr (N > 3) {
    detail::multiply_large<true>(c, a, b);
  } else {
    detail::multiply<true>(c, a, b);
  }
}

/// m += a × the identity
template <class V, int N, class Real>
LATKO_INLINE void add_to_diagonal(ColorMatrix<V, N>& m, const Real& a) {
  LATKO_UNROLL
  for (int i = 0; i < N; ++i) m[i][i].re += as_lanes<V>(a);
}

template <class V, int N>
LATKO_INLINE ColorMatrix<V, N> adjoint(const ColorMatrix<V, N>& m) {
  ColorMatrix<V, N> result;
  LATKO_UNROLL
  for (int i = 0; i < N * N; ++i) result[i / N][i % N] = conj(m[i % N][i / N]);
  return result;
}

/// m m†, of which only one triangle is computed.
template <class V, int N>
LATKO_INLINE ColorMatrix<V, N> gram(const ColorMatrix<V, N>& m) {
  ColorMatrix<V, N> result;
  LATKO_UNROLL
  for (int i = 0; i < N; ++i) {
    result[i][i] = {real_dot(m[i], m[i]), V{}};
    LATKO_UNROLL
    for (int j = 0; j < i; ++j) {
      result[i][j] = contract(m[i], conj(m[j]));
      result[j][i] = conj(result[i][j]);
    }
  }
  return result;
}

template <class V, int N>
LATKO_INLINE Complex<V> trace(const ColorMatrix<V, N>& m) {
  Complex<V> sum = m[0][0];
  LATKO_UNROLL
  for (int i = 1; i < N; ++i) sum += m[i][i];
  return sum;
}

/// TA(m) = (m − m†) / 2, less its trace.
template <class V, int N>
LATKO_INLINE ColorMatrix<V, N> traceless_antihermitian(const ColorMatrix<V, N>& m) {
  const V mean = trace(m).im * (1.0 / N);
  ColorMatrix<V, N> result;
  LATKO_UNROLL
  for (int i = 0; i < N * N; ++i) {
    const int row = i / N;
    const int column = i % N;
    result[row][column] = row == column ? Complex<V>{V{}, m[row][row].im - mean}
                                        : 0.5 * (m[row][column] - conj(m[column][row]));
  }
  return result;
}

/// m += a b†
template <class V, int N>
LATKO_INLINE void add_outer_product(ColorMatrix<V, N>& m, const ColorVector<V, N>& a,
                                    const ColorVector<V, N>& b) {
  LATKO_UNROLL
  for (int i = 0; i < N * N; ++i)
    m[i / N][i % N] = multiply_add(a[i / N], conj(b[i % N]), m[i / N][i % N]);
}

template <class V, int N>
LATKO_INLINE Complex<V> determinant(const ColorMatrix<V, N>& m);

/// The last row of an SU(N) matrix from its other rows: the conjugates of its cofactors. That is
/// (−b*, a*) from (a, b), or for N = 3 the conjugate of the cross product.
template <class V, int N>
LATKO_INLINE ColorVector<V, N> last_row(const ColorMatrix<V, N>& m) {
  if constexpr (N == 2) {
    return {{{-m[0][1].re, m[0][1].im}, conj(m[0][0])}};
  } else if constexpr (N == 3) {
    return conj(cross(m[0], m[1]));
  } else {
    ColorVector<V, N> row;
    LATKO_UNROLL
    for (int column = 0; column < N; ++column) {
      ColorMatrix<V, N - 1> minor;
      LATKO_UNROLL
      for (int i = 0; i < (N - 1) * (N - 1); ++i) {
        const int j = i % (N - 1);
        minor[i / (N - 1)][j] = m[i / (N - 1)][j < column ? j : j + 1];
      }
      row[column] = ((N - column) % 2 == 1 ? 1 : -1) * conj(determinant(minor));
    }
    return row;
  }
}

template <class V, int N>
LATKO_INLINE Complex<V> determinant(const ColorMatrix<V, N>& m) {
  return contract(conj(last_row(m)), m[N - 1]);
}

}  // namespace latko
