#include <latko/solvers/rational.hpp>

#include <random>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

double largest_error(const Rational& r, double low, double high,
                     const std::function<double(double)>& f) {
  constexpr int kSamples = 3001;
  double worst = 0;
  for (int i = 0; i <= kSamples; ++i) {
    const double x = low * std::pow(high / low, 1.0 * i / kSamples);
    worst = worse_of(worst, std::abs(r(x) / f(x) - 1));
  }
  return worst;
}

TEST(Rational, MeetsItsErrorForAnyPowerAndRange) {
  std::mt19937 random(5);  // NOLINT: the cases must repeat
  const auto between = [&](double a, double b) {
    return a + (b - a) * static_cast<double>(random()) / std::mt19937::max();
  };
  for (const double power : {-0.75, -0.5, -0.25, -0.125, 0.125, 0.25, 0.375}) {
    for (int trial = 0; trial < 3; ++trial) {
      const double low = std::pow(10, between(-9, 1));
      const double high = low * std::pow(10, between(0, 9));
      const double error = std::pow(10, trial == 0 ? -12 : between(-12, -3));
      SCOPED_TRACE(detail::formatted("x^{} from {} to {} within {}", power, low, high, error));
      const Rational r = approximate_power(power, low, high, error);
      EXPECT_LE(largest_error(r, low, high, [&](double x) { return std::pow(x, power); }),
                1.001 * error);
      EXPECT_GT(r.shifts.front(), 0);
    }
  }
}

// Zolotarev's error with n poles is 4 exp(−(2n + 1) π² / log(16 high / low)) on a wide range.
TEST(Rational, IsTheBestOneForTheInverseRoot) {
  const double best = 4 * std::exp(-25 * M_PI * M_PI / std::log(16e6));
  const Rational r = approximate_power(-0.5, 1e-5, 10, 1.01 * best);
  EXPECT_EQ(r.shifts.size(), 12);
  EXPECT_NEAR(largest_error(r, 1e-5, 10, [](double x) { return 1 / std::sqrt(x); }) / best, 1,
              0.01);
}

TEST(Rational, ServesForARatio) {
  constexpr double kGap = 0.3;
  const Rational r =
      approximate_power(-0.25, 1e-4 / (1e-4 + kGap), 20 / (20 + kGap), 1e-9).of_ratio(kGap);
  EXPECT_LE(largest_error(r, 1e-4, 20, [&](double x) { return std::pow(1 + kGap / x, 0.25); }),
            1e-9);
}

TEST(Rational, RefusesWhatItCannotDo) {
  EXPECT_REFUSED(approximate_power(1, 1, 2, 1e-6), "between -1 and 1");
  EXPECT_REFUSED(approximate_power(0.5, 0, 2, 1e-6), "0 < low < high");
  EXPECT_REFUSED(approximate_power(0.5, 1, 2, 1e-16), "cannot have an error below");
}

}  // namespace
}  // namespace latko::test
