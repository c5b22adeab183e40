#include <latko/core/vector_ops.hpp>

#include <latko/core/detail/lattice/scaled_norm.hpp>

#include <latko/core/detail/lattice/vector_kernel.hpp>

namespace latko {
namespace {

using detail::run_vector_operation;
using detail::VectorOperation;

struct SetZero : VectorOperation<1, 0b0, 0b1, 0, 0, 0> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& /*c*/, S& /*sums*/) {
    z = Z{};
  }
};

struct Copy : VectorOperation<2, 0b10, 0b01, 0, 0, 0> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& /*c*/, S& /*sums*/) {
    z[0] = z[1];
  }
};

struct Swap : VectorOperation<2, 0b11, 0b11, 0, 0, 0> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& /*c*/, S& /*sums*/) {
    z = Z{z[1], z[0]};
  }
};

struct Axpby : VectorOperation<2, 0b11, 0b01, 2, 0, 3> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& c, S& /*sums*/) {
    z[0] = c[1] * z[0];
    z[0] += c[0] * z[1];
  }
};

struct Norm2 : VectorOperation<1, 0b1, 0b0, 0, 1, 2> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& /*c*/, S& sums) {
    sums[0] += real_dot(z[0], z[0]);
  }
};

struct ScaledNorm2 : VectorOperation<1, 0b1, 0b0, 1, 1, 3> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& c, S& sums) {
    const auto product = c[0] * z[0];
    sums[0] += real_dot(product, product);
  }
};

struct Axpy : VectorOperation<2, 0b11, 0b01, 2, 0, 4> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& c, S& /*sums*/) {
    z[0] = multiply_add(detail::complex_at(c, 0), z[1], z[0]);
  }
};

struct Dot : VectorOperation<2, 0b11, 0b00, 0, 2, 4> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& /*c*/, S& sums) {
    detail::add_dot(sums, z[0], z[1]);
  }
};

}  // namespace

template <class T>
void set_zero(const Field<T>& y) {
  run_vector_operation<SetZero>("zero", {}, y);
}

template <class T, class Source>
void copy(const Field<T>& y, const Field<Source>& x) {
  run_vector_operation<Copy>("copy", {}, y, x);
}

template <class T>
void swap_contents(const Field<T>& y, const Field<T>& x) {
  run_vector_operation<Swap>("swap", {}, y, x);
}

template <class T>
void axpby(const Field<T>& y, double a, const Field<T>& x, double b) {
  run_vector_operation<Axpby>("axpby", {a, b}, y, x);
}

template <class T>
void axpy(const Field<T>& y, const ComplexScalars& a, const Field<T>& x) {
  run_vector_operation<Axpy>("axpy", {a}, y, x);
}

template <class T>
void norm2(Scalars& result, const Field<T>& x) {
  run_vector_operation<Norm2>("norm", {}, x).read(result);
}

template <class T>
void dot(ComplexScalars& result, const Field<T>& x, const Field<T>& y) {
  run_vector_operation<Dot>("dot", {}, x, y).read(result);
}

template <class T>
void real_dot(Scalars& result, const Field<T>& x, const Field<T>& y) {
  run_vector_operation<Dot>("dot", {}, x, y).read(result);
}

double detail::scaled_norm2(const Field<double>& x, double scale) {
  return *run_vector_operation<ScaledNorm2>("norm", {scale}, x).next;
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
