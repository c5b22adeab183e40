#include <numeric>

#include <latko/core/device/kernel_info.hpp>
#include <latko/core/vector_ops.hpp>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(VectorOps);

/// The largest difference between a field and `expected(index of the real, vector)`.
template <class T, class Expected>
double deviation(const Field<T>& field, const Expected& expected) {
  const auto values = copy_to_host(field);
  const std::size_t per_vector = std::size_t{1} * field.shape().reals * field.shape().slices;
  double worst = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double difference = std::abs(values[i] - expected(i, i / per_vector % field.vectors()));
    worst = worse_of(worst, difference);
  }
  return worst;
}

template <class T>
void check_updates(const Geometry& geometry, const FieldShape& shape) {
  const double tolerance = 200 * std::numeric_limits<T>::epsilon();
  const auto x = random_field<T>(geometry, shape, 1);
  const auto r = random_field<T>(geometry, shape, 3);
  const auto x0 = copy_to_host(x);
  const auto r0 = copy_to_host(r);
  ComplexScalars a;
  for (int v = 0; v < shape.vectors; ++v) a.emplace_back(v - 7.5, 0.25 * (3 - v));

  axpy(x, a, r);
  const auto expected = [&](std::size_t i, std::size_t v) {
    const std::complex<double> term = a[v] * std::complex<double>(r0[i / 2 * 2], r0[i / 2 * 2 + 1]);
    return x0[i] + (i % 2 == 0 ? term.real() : term.imag());
  };
  EXPECT_LT(deviation(x, expected), tolerance);
  a.pop_back();
  EXPECT_REFUSED(axpy(x, a, r), "a coefficient for each");

  copy_from_host(x, x0);
  axpby(x, 2, r, -3);
  swap_contents(x, r);
  EXPECT_LT(deviation(r, [&](auto i, auto /*v*/) { return 2 * r0[i] - 3 * x0[i]; }), tolerance);
  EXPECT_EQ(copy_to_host(x), r0);
}

TEST_P(VectorOps, UpdatesFollowTheirFormulas) {
  // More vectors than one launch takes.
  check_updates<double>(geometry, {16, 17, Parity::odd});
  check_updates<float>(geometry, {24, 2, Parity::all, 2});
  check_updates<double>(geometry, {50, 2});  // as the links of SU(5)
}

TEST_P(VectorOps, SumsMatchTheHost) {
  const FieldShape shape{24, 3, Parity::all, 2};
  const auto x = random_field(geometry, shape, 1);
  const auto y = random_field(geometry, shape, 2);
  const Scalars norms = norm2(x);
  ComplexScalars dots;
  dot(dots, x, y);
  ComplexScalars projections;
  project(projections, x, y.vector(1));
  for (int v = 0; v < shape.vectors; ++v) {
    EXPECT_NEAR(norms[v], inner_product(x.vector(v), x.vector(v)).real(), 1e-13 * norms[v]);
    EXPECT_LT(std::abs(dots[v] - inner_product(x.vector(v), y.vector(v))), 1e-14 * norms[v]);
    EXPECT_LT(std::abs(projections[v] - inner_product(x.vector(v), y.vector(1))), 1e-14 * norms[v]);
    EXPECT_EQ(norms[v], norm2(x.vector(v))[0]) << "a sum depends on the set that it is in";
  }
}

TEST_P(VectorOps, ADeviationDoesNotHideANan) {
  const auto x = random_field(geometry, {6, 1}, 1);
  const auto values = copy_to_host(x);
  EXPECT_EQ(deviation(x, [&](auto i, auto /*v*/) { return i == 3 ? NAN : values[i]; }), HUGE_VAL);
}

TEST(Combination, TakesMoreTermsThanOneLaunch) {
  const Geometry geometry(alone(), {4, 2, 2, 4});
  const auto basis = random_field(geometry, {16, 70, Parity::odd}, 1);
  const Field<double> sum(geometry, basis.vector(0).shape());
  ComplexScalars c;
  for (int i = 0; i < 70; ++i) c.emplace_back(i - 30, 1);
  add_combination(sum, c, basis);
  const double size = norm2(sum)[0];
  for (int i = 0; i < 70; ++i) axpy(sum, {-c[i]}, basis.vector(i));
  EXPECT_LT(norm2(sum)[0], 1e-28 * size);
}

TEST(Sums, DoNotDependOnTheLaunchShape) {
  const auto x = random_field<float>(Geometry(alone(), {12, 12, 16, 16}), spinor_shape(3, 2), 1);
  const Scalars expected = norm2(x);
  const auto values = copy_to_host(x.vector(1));
  EXPECT_NEAR(expected[1] / std::inner_product(values.begin(), values.end(), values.begin(), 0.0),
              1, 1e-7);
  for (const int group : {32, 96, 256}) {
    override_launch_shape(LaunchShape{group});
    EXPECT_EQ(norm2(x), expected);
  }
  override_launch_shape(std::nullopt);
  EXPECT_REFUSED(override_launch_shape(LaunchShape{100}), "multiple of 32");
}

}  // namespace
}  // namespace latko::test
