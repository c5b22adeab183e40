#include <latko/core/vector_ops.hpp>

#include <latko/core/detail/lattice/scaled_norm.hpp>
#include <latko/core/detail/lattice/vector_kernel.hpp>

namespace latko {
namespace detail {
namespace {

struct SetZero {
  static constexpr int kFlopsPerReal = 0;
  template <class V>
  LATKO_INLINE static void apply(Out<V> y) {
    y.set(Complex<V>{});
  }
};

struct Copy {
  static constexpr int kFlopsPerReal = 0;
  template <class V>
  LATKO_INLINE static void apply(Out<V> y, In<V> x) {
    y.set(x);
  }
};

struct Swap {
  static constexpr int kFlopsPerReal = 0;
  template <class V>
  LATKO_INLINE static void apply(InOut<V> y, InOut<V> x) {
    const Complex<V> old_y = y;
    y = x;
    x = old_y;
  }
};

struct Axpby {
  static constexpr int kFlopsPerReal = 3;
  template <class V>
  LATKO_INLINE static void apply(InOut<V> y, RealFactor<V> a, In<V> x, RealFactor<V> b) {
    y = b * y;
    y += a * x;
  }
};

struct Norm2 {
  static constexpr int kFlopsPerReal = 2;
  template <class V>
  LATKO_INLINE static void apply(RealSum<V> xx, In<V> x) {
    xx += real_dot(x, x);
  }
};

struct ScaledNorm2 {
  static constexpr int kFlopsPerReal = 3;
  template <class V>
  LATKO_INLINE static void apply(RealSum<V> sum, RealFactor<V> a, In<V> x) {
    const Complex<V> ax = a * x;
    sum += real_dot(ax, ax);
  }
};

struct Axpy {
  static constexpr int kFlopsPerReal = 4;
  template <class V>
  LATKO_INLINE static void apply(InOut<V> y, ComplexFactor<V> a, In<V> x) {
    y = multiply_add(a, x, y);
  }
};

struct Dot {
  static constexpr int kFlopsPerReal = 4;
  template <class V>
  LATKO_INLINE static void apply(ComplexSum<V> xy, In<V> x, In<V> y) {
    xy.add_dot(x, y);
  }
};

}  // namespace

double scaled_norm2(const Field<double>& x, double scale) {
  Scalars result;
  run_vector_operation<ScaledNorm2>("norm", result, scale, x);
  return result[0];
}

}  // namespace detail

using detail::run_vector_operation;

template <class T>
void set_zero(const Field<T>& y) {
  run_vector_operation<detail::SetZero>("zero", y);
}

template <class T, class Source>
void copy(const Field<T>& y, const Field<Source>& x) {
  run_vector_operation<detail::Copy>("copy", y, x);
}

template <class T>
void swap_contents(const Field<T>& y, const Field<T>& x) {
  run_vector_operation<detail::Swap>("swap", y, x);
}

template <class T>
void axpby(const Field<T>& y, double a, const Field<T>& x, double b) {
  run_vector_operation<detail::Axpby>("axpby", y, a, x, b);
}

template <class T>
void axpy(const Field<T>& y, const ComplexScalars& a, const Field<T>& x) {
  run_vector_operation<detail::Axpy>("axpy", y, a, x);
}

template <class T>
void norm2(Scalars& result, const Field<T>& x) {
  run_vector_operation<detail::Norm2>("norm", result, x);
}

template <class T>
void dot(ComplexScalars& result, const Field<T>& x, const Field<T>& y) {
  run_vector_operation<detail::Dot>("dot", result, x, y);
}

template <class T>
void real_dot(Scalars& result, const Field<T>& x, const Field<T>& y) {
  run_vector_operation<detail::Dot>("dot", result, x, y);
}

#define LATKO_INSTANTIATE(T)                                                   \
  template void set_zero(const Field<T>&);                                     \
  template void copy(const Field<T>&, const Field<Half>&);                     \
  template void copy(const Field<T>&, const Field<float>&);                    \
  template void copy(const Field<T>&, const Field<double>&);                   \
  template void swap_contents(const Field<T>&, const Field<T>&);               \
  template void axpby(const Field<T>&, double, const Field<T>&, double);       \
  template void axpy(const Field<T>&, const ComplexScalars&, const Field<T>&); \
  template void norm2(Scalars&, const Field<T>&);                              \
  template void dot(ComplexScalars&, const Field<T>&, const Field<T>&);        \
  template void real_dot(Scalars&, const Field<T>&, const Field<T>&);
LATKO_INSTANTIATE(Half)
LATKO_INSTANTIATE(float)
LATKO_INSTANTIATE(double)
#undef LATKO_INSTANTIATE

}  // namespace latko
