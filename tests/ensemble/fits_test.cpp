#include <latko/ensemble/fits.hpp>

#include <random>

#include <latko/ensemble/detail/results_store.hpp>

#include "support/checks.hpp"

namespace latko::test {
namespace {

using Series = std::vector<double>;

/// Gaussian numbers of variance 1, each of which keeps `memory` of the one before.
Series correlated_noise(std::size_t count, double memory, std::mt19937_64& random) {
  std::normal_distribution<double> gaussian;
  Series series{gaussian(random)};
  while (series.size() < count)
    series.push_back(memory * series.back() + std::sqrt(1 - memory * memory) * gaussian(random));
  return series;
}

TEST(Fits, AFunctionOfMeansHasTheErrorOfItsAutocorrelation) {
  std::mt19937_64 random(1);
  std::vector<Series> samples;
  for (const double noise : correlated_noise(20000, 0.8, random))
    samples.push_back({2 + 0.1 * noise, 4 + 0.2 * noise});
  const auto found = derive(samples, [](const Series& mean) {
    return Series{mean[0] * mean[1], mean[0] / mean[1]};
  });
  // τ = (1 + 0.8) / (2 (1 − 0.8)), and the product moves by 0.8 for a unit of noise.
  const Estimate product = found[0].estimate();
  EXPECT_NEAR(product.autocorrelation_time, 4.5, 0.6);
  EXPECT_NEAR(product.error / (0.8 * std::sqrt(2 * 4.5 / 20000)), 1, 0.1);
  EXPECT_NEAR(product.mean, 8, 3 * product.error);
  EXPECT_LT(found[1].estimate().error, 1e-10);
}

TEST(Fits, EffectiveMassesInvertTheirCorrelators) {
  for (const double mass : {0.01, 0.7, 9.0}) {
    Series meson;
    Series staggered;
    Series baryon;
    for (int t = 0; t < 24; ++t) {
      meson.push_back(-3 * std::cosh(mass * (12 - t)));
      staggered.push_back((t % 2 == 0 ? 3 : -1) * meson.back());
      baryon.push_back(std::exp(-mass * t));
    }
    for (const Series& masses :
         {cosh_masses(folded(meson)), cosh_masses(staggered, 2), log_masses(baryon, 11)}) {
      ASSERT_GE(masses.size(), 11);
      for (const double found : masses) EXPECT_NEAR(found / mass, 1, 1e-9);
    }
  }
  EXPECT_TRUE(std::isnan(cosh_masses({1, 2, 3, 2})[0]));
}

// Over many ensembles, the fits must scatter around the truth by the errors that they state.
TEST(Fits, PlateausLeaveOutAnExcitedStateAndStateTheirScatter) {
  std::mt19937_64 random(2);
  double squares = 0;
  constexpr int kEnsembles = 100;
  for (int ensemble = 0; ensemble < kEnsembles; ++ensemble) {
    std::vector<Series> samples(300);
    Series drift(samples.size(), 0.0);
    for (int t = 0; t < 16; ++t) {
      const Series noise = correlated_noise(samples.size(), 0.6, random);
      for (std::size_t i = 0; i < samples.size(); ++i) {
        drift[i] += 0.02 * noise[i];
        samples[i].push_back((std::exp(-0.5 * t) + std::exp(-1.5 * t)) * (1 + drift[i]));
      }
    }
    const auto masses = derive(samples, [](const Series& c) { return log_masses(c, 15); });
    const Plateau fit = find_plateau(masses, 1, last_clear_time(masses, 1));
    EXPECT_GE(fit.first, 4);
    EXPECT_FALSE(fit_constant(masses, 1, 14).is_flat);
    squares += std::pow((fit.constant.mean - 0.5) / fit.constant.error, 2);
  }
  EXPECT_NEAR(std::sqrt(squares / kEnsembles), 1.1, 0.3);
}

TEST(Fits, AreWrittenWithTwoDigitsOfTheirError) {
  EXPECT_EQ(with_error({0.69123, 0.0034, 0.5}), "0.6912(34)");
  EXPECT_EQ(with_error({-0.69123, 0.00999, 0.5}), "-0.691(10)");
  EXPECT_EQ(with_error({12.34, 2.3, 0.5}), "12.3(2.3)");
  EXPECT_EQ(with_error({0.25, NAN, NAN}), "0.25");
  EXPECT_EQ(with_error({NAN, NAN, NAN}), "none");
}

TEST(Configurations, GoByTheirNumbers) {
  const std::vector<std::string> names{"a/f.9",      "a/f.010", "a/f.10",
                                       "a/f.100.h5", "b2/f.1",  "b10/f.0"};
  EXPECT_TRUE(std::is_sorted(names.begin(), names.end(), NumericalOrder()));
  EXPECT_EQ(detail::number_of("l32b600.h5/cfg_0120.HDF5"), 120);
  EXPECT_EQ(detail::number_of("b6.0_n70.lime"), 70);
  EXPECT_EQ(detail::number_of("run7/field.h5"), -1);
}

}  // namespace
}  // namespace latko::test
