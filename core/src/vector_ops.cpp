#include <latko/core/vector_ops.hpp>

#include "vector_kernel.hpp"

namespace latko {
namespace {

using detail::run_vector_operation;
using detail::VectorOperation;

// In each formula, z holds the operands in the order of the call, and c the coefficients.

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
    z[0] = scaled(c[1], z[0]);
    add_scaled(z[0], c[0], z[1]);
  }
};

struct Norm2 : VectorOperation<1, 0b1, 0b0, 0, 1, 2> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& /*c*/, S& sums) {
    sums[0] += real_dot(z[0], z[0]);
  }
};

struct RealDot : VectorOperation<2, 0b11, 0b00, 0, 1, 2> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& /*c*/, S& sums) {
    sums[0] += real_dot(z[0], z[1]);
  }
};

struct SubtractAndNorm2 : VectorOperation<2, 0b11, 0b01, 1, 1, 4> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& c, S& sums) {
    add_scaled(z[0], -c[0], z[1]);
    sums[0] += real_dot(z[0], z[0]);
  }
};

struct AdvanceAndRedirect : VectorOperation<3, 0b111, 0b011, 2, 0, 4> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& c, S& /*sums*/) {
    add_scaled(z[0], c[0], z[1]);
    add_scaled(z[2], c[1], z[1]);
    z[1] = z[2];
  }
};

/// Coefficient i of each vector comes from list i.
template <class... Lists>
auto per_vector(int vectors, const Lists&... lists) {
  (detail::require(static_cast<int>(lists.size()) >= vectors, "a set of ", vectors,
                   " vectors needs as many coefficients, not ", lists.size()),
   ...);
  return [columns = std::array<const double*, sizeof...(Lists) + 1>{lists.data()...}](
             int i, int vector) { return columns[i][vector]; };
}

double no_coefficients(int /*i*/, int /*vector*/) { return 0; }

}  // namespace

template <class T>
void set_zero(const Field<T>& y) {
  run_vector_operation<SetZero>("zero", no_coefficients, y);
}

template <class T, class Source>
void copy(const Field<T>& y, const Field<Source>& x) {
  run_vector_operation<Copy>("copy", no_coefficients, y, x);
}

template <class T>
void swap_contents(const Field<T>& y, const Field<T>& x) {
  run_vector_operation<Swap>("swap", no_coefficients, y, x);
}

template <class T>
void axpby(const Field<T>& y, double a, const Field<T>& x, double b) {
  const auto coefficient = [&](int i, int /*vector*/) { return i == 0 ? a : b; };
  run_vector_operation<Axpby>("axpby", coefficient, y, x);
}

template <class T>
void norm2(Scalars& result, const Field<T>& x) {
  const double* sums = run_vector_operation<Norm2>("norm", no_coefficients, x);
  result.assign(sums, sums + x.vectors());
}

template <class T>
void real_dot(Scalars& result, const Field<T>& x, const Field<T>& y) {
  const double* sums = run_vector_operation<RealDot>("dot", no_coefficients, x, y);
  result.assign(sums, sums + x.vectors());
}

template <class T>
void subtract_and_norm2(Scalars& result, const Field<T>& y, const Scalars& a, const Field<T>& x) {
  const double* sums =
      run_vector_operation<SubtractAndNorm2>("axpy norm", per_vector(y.vectors(), a), y, x);
  result.assign(sums, sums + y.vectors());
}

template <class T>
void advance_and_redirect(const Field<T>& x, const Scalars& a, const Field<T>& p, const Scalars& b,
                          const Field<T>& r) {
  run_vector_operation<AdvanceAndRedirect>("cg update", per_vector(x.vectors(), a, b), x, p, r);
}

#define LATKO_INSTANTIATE(T)                                                                    \
  template void set_zero(const Field<T>&);                                                      \
  template void copy(const Field<T>&, const Field<float>&);                                     \
  template void copy(const Field<T>&, const Field<double>&);                                    \
  template void swap_contents(const Field<T>&, const Field<T>&);                                \
  template void axpby(const Field<T>&, double, const Field<T>&, double);                        \
  template void norm2(Scalars&, const Field<T>&);                                               \
  template void real_dot(Scalars&, const Field<T>&, const Field<T>&);                           \
  template void subtract_and_norm2(Scalars&, const Field<T>&, const Scalars&, const Field<T>&); \
  template void advance_and_redirect(const Field<T>&, const Scalars&, const Field<T>&,          \
                                     const Scalars&, const Field<T>&);
LATKO_INSTANTIATE(float)
LATKO_INSTANTIATE(double)

}  // namespace latko
