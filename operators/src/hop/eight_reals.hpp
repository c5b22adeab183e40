// Two orthonormal rows of three complex numbers, as eight reals.
//
// The first row a is a point of the sphere S⁵, and is stored as its stereographic projection t:
//
//     a = k w − e₀,    w = (1 + i t₀, t₁ + i t₂, t₃ + i t₄),    k = 2 / |w|²
//
// The map y → y − k w (w† y) / (1 − i t₀) is unitary, and takes e₀ to −a. So the second row is the
// image of some (0, p, q). That is a point of S³, which is stored in the same way.
//
// No denominator is under 1, and a relative error in t gives no more than that in the rows. So
// every link is as exact as its reals are, the unit link included. A far pole needs a large t, and
// so floating point.
#pragma once

#include <latko/core/detail/device/intrinsics.hpp>
#include <latko/core/site_algebra.hpp>

namespace latko::detail {

template <class V>
using TwoRows = Array<ColorVector<V, 3>, 2>;

/// The map above.
template <class V>
class RowFrame {
 public:
  LATKO_INLINE explicit RowFrame(const V* t) : t0_(t[0]), w1_{t[1], t[2]}, w2_{t[3], t[4]} {
    const V first = 1 + t0_ * t0_;
    k_ = 2 * quick_reciprocal<V>(first + real_dot(w1_, w1_) + real_dot(w2_, w2_));
    const V inverse = quick_reciprocal(first);
    over_ = {inverse, inverse * t0_};
  }

  LATKO_INLINE ColorVector<V, 3> first_row() const {
    return {{{k_ - 1, k_ * t0_}, k_ * w1_, k_ * w2_}};
  }

  LATKO_INLINE ColorVector<V, 3> image_of(const Complex<V>& p, const Complex<V>& q) const {
    const Complex<V> c = over_ * (-k_ * multiply_add(conj(w2_), q, conj(w1_) * p));
    return {
        {{c.re - t0_ * c.im, c.im + t0_ * c.re}, multiply_add(c, w1_, p), multiply_add(c, w2_, q)}};
  }

 private:
  V t0_;
  Complex<V> w1_;
  Complex<V> w2_;
  V k_;
  Complex<V> over_;  // 1 / (1 − i t₀)
};

template <class V>
LATKO_INLINE TwoRows<V> rows_from(const V* t) {
  const RowFrame<V> frame(t);
  const V k = 2 * quick_reciprocal<V>(1 + t[5] * t[5] + t[6] * t[6] + t[7] * t[7]);
  return {{frame.first_row(), frame.image_of({k - 1, k * t[5]}, {k * t[6], k * t[7]})}};
}

/// t = (x₁, x₂, …) / (1 + x₀) for a unit vector x. At the pole x₀ = −1, its size is `far`.
template <int N>
LATKO_INLINE void project_from_pole(double* t, const ColorVector<double, N>& x, double far) {
  double rest = 0;
  LATKO_UNROLL
  for (int i = 1; i < 2 * N; ++i) rest += real_at(x, i) * real_at(x, i);
  const double x0 = x[0].re;
  const bool is_pole = x0 < 0 && rest * far * far < 4;
  // Near the pole, 1 + x₀ itself would be mere rounding.
  const double factor = is_pole ? 0 : x0 < 0 ? (1 - x0) / rest : 1 / (1 + x0);
  LATKO_UNROLL
  for (int i = 1; i < 2 * N; ++i) t[i - 1] = factor * real_at(x, i);
  if (is_pole) t[0] = far;
}

/// The reals of the first two rows, for storage as a Real.
template <class Real>
LATKO_INLINE void to_eight_reals(double* t, const ColorMatrix<double, 3>& u) {
  // Points this far out are the pole to within rounding, and their squares are still in range.
  constexpr double kFar = std::is_same_v<Real, float> ? 1e8 : 1e17;
  project_from_pole(t, u[0], kFar);
  const RowFrame<double> frame(t);
  const ColorVector<double, 2> pq{
      {dot(frame.image_of({1, 0}, {}), u[1]), dot(frame.image_of({}, {1, 0}), u[1])}};
  project_from_pole(t + 5, pq, kFar);
}

}  // namespace latko::detail
