// An Epilogue as kernels see it.
#pragma once

#include <latko/core/detail/device/reduction.hpp>
#include <latko/operators/hop/epilogue.hpp>

namespace latko::detail {

/// N colours of a spinor, from `first` on, which is a multiple of N.
template <class V, int N, Reuse Hint = Reuse::likely, class T>
LATKO_INLINE Spinor<V, N> load_colors(const FieldAccess<T>& field, const Site& site, int member,
                                      int first) {
  Spinor<V, N> psi;
  LATKO_UNROLL
  for (int spin = 0; spin < kSpins; ++spin) {
    psi[spin] = field.template load_part<ColorVector<V, N>, Hint>(
        site, member, spin * (field.reals / kSpins) + 2 * first);
  }
  return psi;
}

template <class T>
struct SpinorOutput {
  FieldAccess<T> out;
  FieldAccess<T> addend{};  // data is null if there is none
  RealOf<T> scale;
  RealOf<T> addend_scale;

  SpinorOutput(const Field<T>& field, const Epilogue<T>& epilogue)
      : out(field.access()),
        scale(static_cast<RealOf<T>>(epilogue.scale)),
        addend_scale(static_cast<RealOf<T>>(epilogue.addend_scale)) {
    if (epilogue.addend == nullptr) return;
    require_shape("an epilogue", *epilogue.addend, field.geometry(), field.shape());
    addend = epilogue.addend->access();
  }

  SpinorOutput in_chunks(int reals) const {
    SpinorOutput chunked = *this;
    chunked.out = out.in_chunks(reals);
    chunked.addend = addend.in_chunks(reals);
    return chunked;
  }

  LATKO_INLINE bool has_addend() const { return addend.data != nullptr; }

  /// Stores the result, and returns its squared norm.
  template <class Value>
  LATKO_INLINE LaneOf<Value> finish(const Site& site, int member, const Value& y) const {
    return finish_rows(site, member, 1, 1, Array<Value, 1>{y});
  }

  /// The same for the colours from `first` on of a spinor with more than those.
  template <class V, int N>
  LATKO_INLINE V finish_colors(const Site& site, int member, int first, Spinor<V, N> y) const {
    y = scale * y;
    if (has_addend())
      y += addend_scale * load_colors<V, N, Reuse::none>(addend, site, member, first);
    LATKO_UNROLL
    for (int spin = 0; spin < kSpins; ++spin)
      out.store_part(site, member, spin * (out.reals / kSpins) + 2 * first, y[spin]);
    return real_dot(y, y);
  }

  /// As `finish`, for the first `count` of several members, `stride` apart. As the addend may be
  /// the output, a load after a store would have to wait for it, so all loads come first.
  template <class Value, int Rows>
  LATKO_INLINE LaneOf<Value> finish_rows(const Site& site, int first, int stride, int count,
                                         Array<Value, Rows> y) const {
    using V = LaneOf<Value>;
    y = scale * y;
    if (has_addend()) {
      LATKO_UNROLL
      for (int i = 0; i < Rows; ++i) {
        const int member = first + (i < count ? i : 0) * stride;
        y[i] += addend_scale * addend.template load<Value, Reuse::none>(site, member);
      }
    }
    V norm{};
    LATKO_UNROLL
    for (int i = 0; i < Rows; ++i) {
      if (i >= count) continue;
      out.store(site, first + i * stride, y[i]);
      norm += real_dot(y[i], y[i]);
    }
    return norm;
  }
};

/// The reduction for a kernel to fill, if sums are wanted.
template <class T>
Reduction* sum_reduction(const Field<T>& out, const Epilogue<T>& epilogue) {
  return epilogue.sums == nullptr ? nullptr : &out.geometry().reduction();
}

template <class T>
void collect_sums(const Field<T>& out, const Epilogue<T>& epilogue) {
  if (epilogue.sums != nullptr)
    out.geometry().reduction().finish_into(*epilogue.sums, out.vectors());
}

}  // namespace latko::detail
