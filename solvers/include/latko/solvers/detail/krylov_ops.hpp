// The fused vector updates of the Krylov solvers, with the conventions of vector_ops.hpp.
#pragma once

#include <latko/core/vector_ops.hpp>

namespace latko::detail {

/// T is the precision of the iteration. The solution x adds up many small steps, which 16 bits
/// would lose, so it is kept as RealOf<T>.
template <class T>
struct KrylovOps {
  using Vector = Field<T>;
  using Sum = Field<RealOf<T>>;
  using Exact = Field<double>;

  /// r −= a q; rr = |r|² and change = Re r† (r − old r)
  static void cg_residual(Scalars& rr, Scalars& change, const Vector& r, const Scalars& a,
                          const Vector& q);

  /// x += a w, and then p = r + b p. w may be p.
  static void cg_advance(const Sum& x, const Scalars& a, const Vector& w, const Vector& p,
                         const Scalars& b, const Vector& r);

  /// q += shift p; pq = Re p† q
  static void add_shift(Scalars& pq, const Vector& q, const Scalars& shift, const Vector& p);

  /// ts = t† s and tt = |t|²
  static void dot_and_norm2(ComplexScalars& ts, Scalars& tt, const Vector& t, const Vector& s);

  /// x += a p + w r, and then r −= w t; rho = shadow† r and rr = |r|²
  static void bicgstab_advance(ComplexScalars& rho, Scalars& rr, const Sum& x,
                               const ComplexScalars& a, const Vector& p, const ComplexScalars& w,
                               const Vector& r, const Vector& t, const Vector& shadow);

  /// p = r + b (p − w v)
  static void bicgstab_direction(const Vector& p, const Vector& r, const ComplexScalars& b,
                                 const ComplexScalars& w, const Vector& v);

  /// exact += a x, and then x = 0
  static void fold(const Exact& exact, const Scalars& a, const Sum& x);

  /// r = a (b − c product); rr = |r|²
  static void scaled_residual(Scalars& rr, const Vector& r, const Scalars& a, const Exact& b,
                              double c, const Exact& product);
};

/// x += a p, and then p = z r + b p, for single vectors.
template <class T>
struct ShiftedStep {
  Field<T> x;
  Field<T> p;
  Field<T> r;
  double a;
  double b;
  double z;
};

/// Makes many such steps in one pass, so that those with the same r share its loads.
template <class T>
void make_steps(const std::vector<ShiftedStep<T>>& steps);

}  // namespace latko::detail
