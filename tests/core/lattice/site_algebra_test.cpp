#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/lattice/gamma.hpp>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

using Quark = Propagator<double, 2>;

template <class Value>
Value numbered(int seed) {
  Value value;
  for (int i = 0; i < kRealsOf<Value>; ++i) real_at(value, i) = (i * i + seed * i) % 13 - 6;
  return value;
}

template <class Value>
bool is_zero(const Value& x) {
  return real_dot(x, x) == 0;
}

TEST(GammaMatrices, ObeyTheCliffordAlgebra) {
  const auto s = numbered<Quark>(1);
  for (int mu = 0; mu < kDimensions; ++mu) {
    EXPECT_TRUE(is_zero(gamma(mu) * (gamma(mu) * s) - s));
    EXPECT_TRUE(is_zero(adjoint(gamma(mu)) * s - gamma(mu) * s));
    EXPECT_TRUE(is_zero(gamma5() * gamma(mu) * s + gamma(mu) * (gamma5() * s)));
    for (int nu = 0; nu < mu; ++nu) {
      const Gamma g = gamma(mu) * gamma(nu);
      EXPECT_TRUE(is_zero(g * s + gamma(nu) * (gamma(mu) * s)));
      EXPECT_TRUE(is_zero(s * g - s * gamma(mu) * gamma(nu)));
      EXPECT_TRUE(is_zero(trace(g * s) - trace(s * g)));
      EXPECT_TRUE(is_zero(dot(s, g * s) - conj(dot(s, adjoint(g) * s))));
    }
  }
}

TEST(GammaMatrices, AreInTheChiralBasis) {
  const auto psi = numbered<Spinor<double, 3>>(2);
  const auto upper = projector(gamma5()) * psi;
  EXPECT_TRUE(is_zero(upper - Spinor<double, 3>{{psi[0], psi[1], {}, {}}}));
  EXPECT_TRUE(is_zero(upper + projector(-gamma5()) * psi - psi));
  EXPECT_TRUE(is_zero((gamma(0) * psi)[0] - Complex<double>{0, 1} * psi[3]));
  EXPECT_TRUE(is_zero((gamma(1) * psi)[0] + psi[3]));
  EXPECT_TRUE(is_zero((gamma(2) * psi)[1] - Complex<double>{0, -1} * psi[3]));
  EXPECT_TRUE(is_zero((gamma(3) * psi)[2] - psi[0]));
}

TEST(ColorMatrices, ActOnEachSpinAndColumn) {
  const auto u = numbered<ColorMatrix<double, 2>>(3);
  const auto s = numbered<Quark>(4);
  EXPECT_TRUE(is_zero((u * s)[5][2] - u * s[5][2]));
  EXPECT_TRUE(is_zero(dot(s, u * (2 * s)) - 2 * dot(adjoint(u) * s, s)));
}

TEST(Groups, ThatAreNotListedAreRefused) {
  EXPECT_EQ(Group(3).name(), "SU(3)");
  EXPECT_EQ(dimension_of(Representation::adjoint, 3), 8);
  EXPECT_REFUSED(Group(7), "groups SU(2), SU(3), ");
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
  EXPECT_REFUSED(dimension_of(static_cast<Representation>(9), 2), "representation of SU(2)");
  EXPECT_REFUSED(detail::with_colors(7, [](auto /*n*/) {}), "7 colours");
  const Geometry geometry(alone(), {2, 2, 2, 2});
  EXPECT_REFUSED(detail::colors_of(Field<double>(geometry, spinor_shape(3))), "colour matrices");
}

}  // namespace
}  // namespace latko::test
