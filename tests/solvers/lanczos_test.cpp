#include <Eigen/Eigenvalues>

#include <latko/solvers/solve.hpp>

#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

/// The eigenvalues of M M†, from the dense real form of M, which has each of them twice.
Eigen::VectorXd dense_spectrum(EvenOddOperator& dirac) {
  FieldShape shape = dirac.shape(1);
  shape.parity = Parity::odd;
  const Field<double> unit(dirac.geometry(), shape);
  const auto size = static_cast<Eigen::Index>(unit.local_reals());
  Eigen::MatrixXd m(size, size);
  for (Eigen::Index column = 0; column < size; ++column) {
    std::vector<double> values(size, 0.0);
    values[column] = 1;
    copy_from_host(unit, values);
    values = copy_to_host(applied<double>(dirac.schur(), unit));
    m.col(column) = Eigen::Map<Eigen::VectorXd>(values.data(), size);
  }
  return Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(m * m.transpose(), Eigen::EigenvaluesOnly)
      .eigenvalues();
}

TEST(Lanczos, MatchesADenseSolver) {
  constexpr int kCount = 8;
  const Coordinate size{2, 2, 2, world().size() == 3 ? 6 : 8};
  // A twist keeps SU(2) from pairing its eigenvalues up.
  const WilsonParameters parameters{-1, 1, {kTwisted}};
  Wilson whole(random_gauge(Geometry(alone(), size), 2, {1}), parameters);
  const Eigen::VectorXd expected = dense_spectrum(whole);

  Wilson dirac(random_gauge(Geometry(world(), size), 2, {1}), parameters);
  Eigenpairs pairs = low_modes(dirac, {kCount});
  ASSERT_EQ(pairs.values.size(), kCount);
  ComplexScalars overlaps;
  for (int i = 0; i < kCount; ++i) {
    EXPECT_NEAR(pairs.values[i] / expected[2L * i], 1, 1e-11);
    project(overlaps, pairs.vectors, pairs.vectors.vector(i));
    for (int j = 0; j < kCount; ++j) EXPECT_LT(std::abs(overlaps[j] - (i == j ? 1.0 : 0.0)), 1e-13);
  }
  NormalOperator<double> normal(dirac.schur(), Dagger::yes);
  EXPECT_LT(measure_eigenpairs(pairs, normal), 1e-10 * expected.maxCoeff());
  EXPECT_REFUSED(low_modes(dirac, {1000}), "must be from 1 to");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "did not converge", error_of<Error>([&] {
                        low_modes(dirac, {2, 1e-30, 1});
                      }));
}

TEST(Lanczos, FindsBothCopiesOfAnAdjointPair) {
  constexpr int kCount = 5;
  const Coordinate size{2, 2, 2, world().size() == 3 ? 6 : 8};
  const WilsonParameters parameters{
      -1, 0, {kAntiperiodicTime, Recon::automatic, Representation::adjoint}};
  Wilson whole(random_gauge(Geometry(alone(), {2, 2, 2, 2}), 2, {1}), parameters);
  const Eigen::VectorXd expected = dense_spectrum(whole);
  ASSERT_NEAR(expected[0] / expected[2], 1, 1e-12);
  const Scalars values = low_modes(whole, {kCount}).values;
  for (int i = 0; i < kCount; ++i) EXPECT_NEAR(values[i] / expected[2L * i], 1, 1e-11);

  Wilson dirac(random_gauge(Geometry(world(), size), 2, {1}), parameters);
  const Eigenpairs pairs = low_modes(dirac, {4});
  ComplexScalars overlaps;
  for (const int i : {0, 2}) {
    EXPECT_NEAR(pairs.values[i] / pairs.values[i + 1], 1, 1e-11);
    project(overlaps, pairs.vectors, pairs.vectors.vector(i));
    EXPECT_LT(std::abs(overlaps[i + 1]), 1e-13);
  }
}

TEST(Lanczos, GetsPastTheInvariantSubspacesOfTheFreeField) {
  Wilson dirac(GaugeField(Geometry(alone(), {2, 2, 2, 2}), 3), {0.5, 0, {{1, 1, 1, 1}}});
  // At zero momentum M = d − 16 / d, with d = 4 + m.
  const double lowest = std::pow(4.5 - 16 / 4.5, 2);
  for (const double value : low_modes(dirac, {3}).values) EXPECT_NEAR(value, lowest, 1e-10);
}

TEST(Deflation, CutsTheIterationsAtALightMass) {
  const Geometry geometry(world(), {4, 4, 4, world().size() == 3 ? 6 : 4});
  Wilson dirac(weak_random_gauge(geometry, 3, 0.2, {1}), {-0.75});
  const auto b = random_field(geometry, dirac.shape(2), 2);
  const Eigenpairs pairs = low_modes(dirac, {30});
  for (const Precision sloppy : {Precision::float64, Precision::float32, Precision::fixed16}) {
    SolveOptions options{1e-11};
    options.sloppy = sloppy;
    const Solution plain = solve(dirac, b, options);
    options.deflation = pairs;
    options.split = {{1, 1, 1, world().size()}};
    const Solution deflated = solve(dirac, b, options);
    EXPECT_TRUE(deflated.converged);
    EXPECT_LT(relative_error(deflated.x, plain.x), 1e-9);
    EXPECT_LT(deflated.iterations[0], 0.75 * plain.iterations[0]) << name_of(sloppy);
  }
}

TEST(Deflation, NeverRaisesTheIterations) {
  const Geometry geometry(world(), {4, 4, 2, world().size() == 3 ? 6 : 4});
  Wilson dirac(weak_random_gauge(geometry, 3, 0.2, {1}), {-0.7});
  const auto b = random_field(geometry, dirac.shape(1), 2);
  for (const int count : {1, 8}) {
    const Eigenpairs pairs = low_modes(dirac, {count});
    for (const Krylov method : {Krylov::cg, Krylov::bicgstab}) {
      SolveOptions options{1e-10, 10000, method};
      const int plain = solve(dirac, b, options).iterations[0];
      options.deflation = pairs;
      EXPECT_LE(solve(dirac, b, options).iterations[0], plain) << count;
    }
  }
}

}  // namespace
}  // namespace latko::test
