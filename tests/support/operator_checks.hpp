// The identities that every Dirac operator obeys.
#pragma once

#include <latko/perf/detail/plain_operators.hpp>

#include "support/gauge_transform.hpp"

namespace latko::test {

using detail::relative_error;

template <class T>
Field<T> applied(LinearOperator<T>& op, const Field<T>& in, Dagger dagger = Dagger::no) {
  Field<T> out(in.geometry(), in.shape());
  op.apply(out, in, dagger);
  return out;
}

inline Field<double> gamma5(const Field<double>& psi) {
  const Formula value = as_formula(psi);
  const int upper = psi.shape().reals / 4;
  return make_field(psi.geometry(), psi.shape(), [&](const Coordinate& x, int member, int i) {
    return i < upper ? value(x, member, i) : -value(x, member, i);
  });
}

inline void expect_adjoint(LinearOperator<double>& op, const Field<double>& psi) {
  const auto chi = random_field(psi.geometry(), psi.shape(), 31);
  const auto image = applied(op, chi);
  const Number difference =
      inner_product(psi, image) - inner_product(applied(op, psi, Dagger::yes), chi);
  EXPECT_LT(std::abs(difference), 1e-14 * std::sqrt(norm2(psi)[0] * norm2(image)[0]));
}

template <class T>
void expect_same_in(LinearOperator<T>* lower, LinearOperator<double>& exact,
                    const Field<double>& z) {
  if (lower == nullptr) return;
  for (const Dagger dagger : {Dagger::no, Dagger::yes}) {
    const auto expected = applied(exact, z, dagger);
    const Field<T> out(z.geometry(), z.shape());
    Scalars norms;
    lower->apply_with_norm2(norms, out, copy_of<T>(z), dagger);
    const double epsilon = detail::epsilon_of(kPrecisionOf<T>);
    EXPECT_LT(relative_error(out, expected), 3 * epsilon);
    EXPECT_NEAR(norms.back() / norm2(expected).back(), 1, 3 * epsilon);
    if (dagger == Dagger::no) continue;
    // The same norms, when the host takes them later.
    Scalars later;
    lower->apply_twice(later, Field<T>(z.geometry(), z.shape()), out, copy_of<T>(z), dagger);
    EXPECT_EQ(later, norms);
  }
}

/// For any z and b, the defect of the reconstructed x is that of the Schur system.
inline void expect_schur_form(EvenOddOperator& dirac, const Field<double>& z) {
  const auto b = random_field(z.geometry(), dirac.shape(z.vectors()), 3);
  const Field<double> x(z.geometry(), b.shape());
  dirac.reconstruct(x, copy_of<double>(z), b);
  const auto product = applied<double>(dirac, x);
  EXPECT_LT(relative_error(product.even(), b.even()), 1e-14);
  axpby(product.odd(), -1, b.odd(), 1);
  dirac.reduce_source(b);
  axpby(product.odd(), 1, b.odd(), 1);
  EXPECT_LT(relative_error(applied<double>(dirac.schur(), z), product.odd()), 3e-15);
}

/// D matches the plain operator, and its adjoint, Schur form and lower precisions match D.
template <class Dirac, class Parameters>
void expect_consistent(const GaugeField& gauge, const Parameters& parameters, int vectors) {
  Dirac dirac(gauge, parameters);
  const Geometry& geometry = gauge.geometry();
  const auto psi = random_field(geometry, dirac.shape(vectors), 2);
  const Field<double> plain(geometry, psi.shape());
  detail::plain_dirac(plain, psi, gauge, parameters);
  EXPECT_LT(relative_error(applied<double>(dirac, psi), plain), 1e-15);
  expect_adjoint(dirac, psi);
  expect_adjoint(dirac.schur(), psi.odd());

  expect_schur_form(dirac, psi.odd());

  EXPECT_NE(dirac.schur().in_single(), nullptr);
  const bool has_half = gauge.colors() == 3 && parameters.hop.rep == Representation::fundamental;
  EXPECT_EQ(dirac.schur().in_half() != nullptr, has_half);
  expect_same_in(dirac.schur().in_single(), dirac.schur(), psi.odd());
  expect_same_in(dirac.schur().in_half(), dirac.schur(), psi.odd());
}

template <class Dirac, class Parameters>
void expect_gauge_covariant(const Geometry& geometry, int colors, const Parameters& parameters) {
  const GaugeTransform g(geometry, colors);
  Dirac original(g.original(), parameters);
  Dirac transformed(g.transformed(), parameters);
  const auto psi = random_field(geometry, original.shape(1), 1);
  EXPECT_LT(relative_error(applied<double>(transformed, g(psi)), g(applied<double>(original, psi))),
            3e-15);
}

inline constexpr BoundaryPhases kTwisted{Number(0, 1), 1.0, Number(0.8, -0.6), -1.0};

}  // namespace latko::test
