#include <latko/solvers/detail/krylov_ops.hpp>

#include <latko/core/detail/lattice/vector_kernel.hpp>

namespace latko::detail {
namespace {

struct CgResidual : VectorOperation<2, 0b11, 0b01, 1, 2, 6> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& c, S& sums) {
    const auto step = -c[0] * z[1];
    z[0] = z[0] + step;
    sums[0] += real_dot(z[0], z[0]);
    sums[1] += real_dot(z[0], step);
  }
};

struct CgAdvance : VectorOperation<4, 0b1111, 0b0101, 2, 0, 4> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& c, S& /*sums*/) {
    z[0] += c[0] * z[1];
    z[3] += c[1] * z[2];
    z[2] = z[3];
  }
};

struct AddShift : VectorOperation<2, 0b11, 0b01, 1, 1, 4> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& c, S& sums) {
    z[0] += c[0] * z[1];
    sums[0] += real_dot(z[0], z[1]);
  }
};

struct DotAndNorm2 : VectorOperation<2, 0b11, 0b00, 0, 3, 6> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& /*c*/, S& sums) {
    add_dot(sums, z[0], z[1]);
    sums[2] += real_dot(z[0], z[0]);
  }
};

struct BicgstabAdvance : VectorOperation<5, 0b11111, 0b00101, 4, 3, 18> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& c, S& sums) {
    z[0] = multiply_add(complex_at(c, 0), z[1], multiply_add(complex_at(c, 2), z[2], z[0]));
    z[2] = z[2] - complex_at(c, 2) * z[3];
    add_dot(sums, z[4], z[2]);
    sums[2] += real_dot(z[2], z[2]);
  }
};

struct BicgstabDirection : VectorOperation<3, 0b111, 0b001, 4, 0, 8> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& c, S& /*sums*/) {
    z[0] = multiply_add(complex_at(c, 0), z[0] - complex_at(c, 2) * z[2], z[1]);
  }
};

struct Fold : VectorOperation<2, 0b11, 0b11, 1, 0, 2> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& c, S& /*sums*/) {
    z[0] += c[0] * z[1];
    z = Z{z[0]};
  }
};

struct ScaledResidual : VectorOperation<3, 0b110, 0b001, 2, 1, 5> {
  template <class Z, class C, class S>
  LATKO_INLINE static void apply(Z& z, const C& c, S& sums) {
    z[1] -= c[1] * z[2];
    z[0] = c[0] * z[1];
    sums[0] += real_dot(z[0], z[0]);
  }
};

}  // namespace

template <class T>
void KrylovOps<T>::cg_residual(Scalars& rr, Scalars& change, const Vector& r, const Scalars& a,
                               const Vector& q) {
  run_vector_operation<CgResidual>("cg residual", {a}, r, q).read(rr).read(change);
}

template <class T>
void KrylovOps<T>::cg_advance(const Sum& x, const Scalars& a, const Vector& w, const Vector& p,
                              const Scalars& b, const Vector& r) {
  run_vector_operation<CgAdvance>("cg advance", {a, b}, x, w, p, r);
}

template <class T>
void KrylovOps<T>::add_shift(Scalars& pq, const Vector& q, const Scalars& shift, const Vector& p) {
  run_vector_operation<AddShift>("add shift", {shift}, q, p).read(pq);
}

template <class T>
void KrylovOps<T>::dot_and_norm2(ComplexScalars& ts, Scalars& tt, const Vector& t,
                                 const Vector& s) {
  run_vector_operation<DotAndNorm2>("dot norm", {}, t, s).read(ts).read(tt);
}

template <class T>
void KrylovOps<T>::bicgstab_advance(ComplexScalars& rho, Scalars& rr, const Sum& x,
                                    const ComplexScalars& a, const Vector& p,
                                    const ComplexScalars& w, const Vector& r, const Vector& t,
                                    const Vector& shadow) {
  run_vector_operation<BicgstabAdvance>("bicg advance", {a, w}, x, p, r, t, shadow)
      .read(rho)
      .read(rr);
}

template <class T>
void KrylovOps<T>::bicgstab_direction(const Vector& p, const Vector& r, const ComplexScalars& b,
                                      const ComplexScalars& w, const Vector& v) {
  run_vector_operation<BicgstabDirection>("bicg direction", {b, w}, p, r, v);
}

template <class T>
void KrylovOps<T>::fold(const Exact& exact, const Scalars& a, const Sum& x) {
  run_vector_operation<Fold>("fold", {a}, exact, x);
}

template <class T>
void KrylovOps<T>::scaled_residual(Scalars& rr, const Vector& r, const Scalars& a, const Exact& b,
                                   double c, const Exact& product) {
  run_vector_operation<ScaledResidual>("true residual", {a, c}, r, b, product).read(rr);
}

template struct KrylovOps<Half>;
template struct KrylovOps<float>;
template struct KrylovOps<double>;

}  // namespace latko::detail
