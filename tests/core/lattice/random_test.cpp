#include <cmath>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(RandomFields);

TEST_P(RandomFields, DoNotDependOnRanksOrLayout) {
  const FieldShape shape{8, 2, Parity::all, 2};
  const auto whole = random_field(Geometry(alone(), geometry.size()), shape, 5);
  EXPECT_TRUE(copy_to_host(random_field(geometry, shape, 5)) ==
              tabulate(geometry, shape, as_formula(whole)));
}

TEST_P(RandomFields, LinksAreInTheGroup) {
  for (const int colors : {2, 3}) {
    const GaugeField gauge = random_gauge(geometry, colors, {3});
    EXPECT_LT(distance_from_group(gauge), 2e-15);
    fill_gaussian(gauge.links(), {3});
    EXPECT_GT(distance_from_group(gauge), 1);
  }
}

// Philox4x32-10 of a zero counter and key is 6627e8d5 e169c58d bc57ac4c 9b00dbd8, by Random123's
// known-answer table. This pins the numbers on every back end.
TEST(Random, MatchesTheKnownAnswerOfPhilox) {
  const auto values = copy_to_host(random_field(Geometry(alone(), {2, 2, 2, 2}), {8}, 0));
  const double radius = std::sqrt(-2 * std::log(0x0.6627e8d5e169c58dp0));
  const double angle = 2 * M_PI * 0x0.bc57ac4c9b00dbd8p0;
  EXPECT_NEAR(values[0], radius * std::cos(angle), 1e-14);
  EXPECT_NEAR(values[1], radius * std::sin(angle), 1e-14);
}

TEST(Random, HasGaussianMomentsAndIndependentStreams) {
  const Geometry geometry(alone(), {8, 8, 8, 8});
  const auto set = random_field(geometry, spinor_shape(3, 2), 9);
  const auto values = copy_to_host(set);
  const auto count = static_cast<double>(values.size());
  const double five_sigma = 5 / std::sqrt(count);
  const double moments[] = {0, 1, 0, 3};
  const double variances[] = {1, 2, 15, 96};
  for (int power = 1; power <= 4; ++power) {
    double sum = 0;
    for (const double value : values) sum += std::pow(value, power);
    EXPECT_NEAR(sum / count, moments[power - 1], five_sigma * std::sqrt(variances[power - 1]));
  }
  EXPECT_LT(std::abs(inner_product(set.vector(0), set.vector(1))) / count, five_sigma);

  const Field<double> other(geometry, spinor_shape(3));
  fill_gaussian(other, {9, 1});
  EXPECT_TRUE(copy_to_host(other) == copy_to_host(set.vector(1)));
  fill_gaussian(other, {9 + (std::uint64_t{1} << 32U), 1});
  EXPECT_LT(std::abs(inner_product(other, set.vector(1))) / count, five_sigma);
}

}  // namespace
}  // namespace latko::test
