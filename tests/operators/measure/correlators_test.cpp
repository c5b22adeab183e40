// The contractions against their formulas, written out with dense matrices on the host.

#include <latko/operators/measure/correlators.hpp>

#include <Eigen/Dense>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

using Spin = Eigen::Matrix4cd;

/// The matrices of docs/conventions.md.
Spin dense_gamma(char name) {
  const Number i(0, 1);
  Spin g = Spin::Zero();
  if (name == 'x') g << 0, 0, 0, i, 0, 0, i, 0, 0, -i, 0, 0, -i, 0, 0, 0;
  if (name == 'y') g << 0, 0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0;
  if (name == 'z') g << 0, 0, i, 0, 0, 0, 0, -i, -i, 0, 0, 0, 0, i, 0, 0;
  if (name == 't') g << 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0;
  if (name == '5') g.diagonal() << 1, 1, -1, -1;
  return g;
}

Spin dense_product(const std::string& letters) {
  Spin product = Spin::Identity();
  for (const char letter : letters) product *= dense_gamma(letter);
  return product;
}

/// S^ai on a site.
Spin spin_block(const Formula& s, const Coordinate& x, int colors, int a, int i) {
  Spin block;
  for (int k = 0; k < 16; ++k) block(k / 4, k % 4) = s(x, k % 4 * colors + i, k / 4 * colors + a);
  return block;
}

void expect_slice_sums(const ComplexScalars& actual, const Geometry& geometry, int source_time,
                       const std::function<Number(const Coordinate&)>& term) {
  const int times = geometry.size()[kTime];
  ComplexScalars sums(times);
  double size = 0;
  for (std::int64_t site = 0; site < geometry.local_volume(); ++site) {
    const Coordinate x = geometry.origin() + coordinate_of(site, geometry.local_size());
    const Number value = term(x);
    sums[(x[kTime] - source_time + times) % times] += value;
    size += std::abs(value);
  }
  size = world().sum(size);
  for (int t = 0; t < times; ++t) {
    const Number sum(world().sum(sums[t].real()), world().sum(sums[t].imag()));
    EXPECT_LT(std::abs(actual.at(t) - sum), 1e-14 * size) << t;
  }
}

LATKO_TEST_ON_LATTICES(Contractions);

TEST_P(Contractions, MesonsFollowTheirFormulaForTwoQuarksAndManyMomenta) {
  const int colors = geometry.size()[0] > 4 ? 2 : 3;
  const auto quark = random_field(geometry, spinor_shape(colors, 4 * colors), 1);
  const auto antiquark = random_field(geometry, quark.shape(), 2);
  const Formula s = as_formula(quark);
  const Formula s_bar = as_formula(antiquark);
  const Coordinate source = geometry.size() + Coordinate{-1, -2, -1, -1};
  std::vector<Momentum> momenta;
  for (int n = -4; n < 5; ++n) momenta.push_back({n, 1 - n, 2});
  const auto correlators =
      meson_correlators(quark, antiquark, meson_named("gxgt:gy"), momenta, source);
  const Spin left = dense_product("5xt");
  const Spin right = dense_product("y").adjoint() * dense_product("5");
  for (const int n : {1, 8}) {
    expect_slice_sums(correlators.at(n), geometry, source[kTime], [&](const Coordinate& x) {
      Number trace = 0;
      for (int k = 0; k < colors * colors; ++k) {
        trace += (left * spin_block(s, x, colors, k / colors, k % colors) * right *
                  spin_block(s_bar, x, colors, k / colors, k % colors).adjoint())
                     .trace();
      }
      double angle = 0;
      for (int i = 0; i < 3; ++i)
        angle += 2 * M_PI * momenta[n][i] * (x[i] - source[i]) / geometry.size()[i];
      return std::polar(1.0, -angle) * trace;
    });
  }
}

TEST_P(Contractions, TheDeltaFollowsItsFormulaAcrossTheBoundary) {
  const auto quark = random_field(geometry, spinor_shape(3, 12), 3);
  const Formula s = as_formula(quark);
  const Number phase = std::polar(1.0, 0.4);
  const Spin g = dense_product("ytx");
  const Spin projector = (Spin::Identity() + dense_gamma('t')) / 2;
  constexpr int kOrders[6][4] = {{0, 1, 2, 1},  {1, 2, 0, 1},  {2, 0, 1, 1},
                                 {0, 2, 1, -1}, {2, 1, 0, -1}, {1, 0, 2, -1}};
  const ComplexScalars delta =
      baryon_correlator(quark, baryon_named("delta"), {0, 1, 0, 1}, {1.0, 1.0, 1.0, phase});
  expect_slice_sums(delta, geometry, 1, [&](const Coordinate& x) {
    Spin blocks[3][3];
    for (int k = 0; k < 9; ++k) blocks[k / 3][k % 3] = spin_block(s, x, 3, k / 3, k % 3);
    Number sum = 0;
    for (const auto& [a, b, c, sink_sign] : kOrders) {
      for (const auto& [i, j, k, source_sign] : kOrders) {
        const Spin single = projector * blocks[a][i];
        const Spin pair = (g * blocks[c][k] * g.adjoint()).transpose() * blocks[b][j];
        sum += 1.0 * sink_sign * source_sign *
               (2.0 * single.trace() * pair.trace() + 4.0 * (single * pair).trace());
      }
    }
    return x[kTime] < 1 ? std::pow(phase, 3) * sum : sum;
  });
}

TEST(HadronNames, CoverTheSixteenGammasAndRefuseTheRest) {
  const std::vector<Meson> all = mesons_named({"g5", "ALL", "g5"});
  ASSERT_EQ(all.size(), 16);
  for (const Meson& a : all) {
    for (const Meson& b : all) {
      // The sixteen are orthogonal: the trace of a† b vanishes.
      const Gamma product = adjoint(a.pairs[0].sink) * b.pairs[0].sink;
      Number trace = 0;
      for (int row = 0; row < kSpins; ++row)
        trace += product.column[row] == row ? std::pow(Number(0, 1), product.turns[row]) : 0.0;
      EXPECT_NEAR(std::abs(trace), a.name == b.name ? 4 : 0, 1e-14) << a.name << b.name;
    }
  }
  EXPECT_EQ(meson_named(" Rho").pairs.size(), 3);
  EXPECT_FALSE(meson_named("gtg5:g5").is_diagonal());
  for (const char* name : {"", "g", "g4", "g5:", "g5:g5:g5", "rho:g5", "11"})
    EXPECT_REFUSED(meson_named(name), "there is no meson");
  EXPECT_EQ(baryons_named({"nucleon", "delta", " nucleon"}).size(), 2);
  EXPECT_REFUSED(baryon_named("omega"), "nucleon or delta");
}

}  // namespace
}  // namespace latko::test
