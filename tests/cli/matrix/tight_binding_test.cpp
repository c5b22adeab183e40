// The Fortran example of a self-consistent loop, beside the same model with dense matrices.

#include <iterator>

#include <gtest/gtest.h>
#include <Eigen/Eigenvalues>

#include "cli/program.hpp"

namespace latko::test {
namespace {

/// The energy, the first atom's charge and tr W S.
std::vector<double> dense_tight_binding(int atoms, double temperature) {
  constexpr double kHubbardU = 1.5;
  const int order = 2 * atoms;
  const auto first_orbital = [](int atom) { return atom / 2 * 4 + atom % 2 * 3; };
  Eigen::MatrixXd bonds = Eigen::MatrixXd::Zero(order, order);
  Eigen::MatrixXd members = Eigen::MatrixXd::Zero(order, atoms);
  for (int atom = 0; atom < atoms; ++atom) {
    const auto [i, j] = std::minmax({atom, (atom + 1) % atoms});
    for (int a = 1; a <= 3 - 2 * (i % 2); ++a) {
      for (int b = 1; b <= 3 - 2 * (j % 2); ++b)
        bonds(first_orbital(i) + a - 1, first_orbital(j) + b - 1) = std::cos(a + 2 * b + atom + 1);
    }
    members.col(atom).segment(first_orbital(atom), 3 - 2 * (atom % 2)).setOnes();
  }
  bonds += bonds.transpose().eval();
  const Eigen::MatrixXd s = Eigen::MatrixXd::Identity(order, order) + bonds / 10;
  const Eigen::MatrixXd bare =
      Eigen::MatrixXd(Eigen::Vector4d(-5, -3, 4, 2).replicate(atoms / 2, 1).asDiagonal()) - bonds;

  Eigen::VectorXd charges = Eigen::VectorXd::Zero(atoms);
  std::vector<double> result;
  for (int step = 0; step < 100; ++step) {
    const Eigen::MatrixXd shifted = (kHubbardU / 2 * members * charges).asDiagonal() * s;
    const Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::MatrixXd> states(
        bare + shifted + shifted.transpose(), s);
    const auto filling = [&](double mu) -> Eigen::VectorXd {
      return (1 + ((states.eigenvalues().array() - mu) / std::max(temperature, 1e-3)).exp())
          .inverse();
    };
    double mu = 0;
    for (int bit = 3; bit > -50 && temperature > 0; --bit)
      mu += std::ldexp(filling(mu).sum() > atoms ? -1 : 1, bit);
    const Eigen::MatrixXd p =
        states.eigenvectors() * filling(mu).asDiagonal() * states.eigenvectors().transpose();
    const Eigen::VectorXd found = 2 * members.transpose() * (p * s).diagonal() -
                                  Eigen::Vector2d(4, 0).replicate(atoms / 2, 1);
    charges += (found - charges) / 2;
    result = {2 * (p * bare).trace() + kHubbardU * found.squaredNorm() / 2, found[0],
              filling(mu).dot(states.eigenvalues())};
  }
  return result;
}

TEST(Examples, RunATightBindingLoopFromFortran) {
  const std::string program = setting("LATKO_TEST_EXAMPLES") + "/tight_binding";
  if (!std::filesystem::exists(program)) GTEST_SKIP() << "there is no Fortran compiler";
  for (const char* temperature : {"0", "0.8"}) {
    const Outcome outcome = run_program(program, {"26", temperature}, {2});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    std::istringstream text(outcome.out);
    const std::vector<double> numbers(std::istream_iterator<double>(text), {});
    ASSERT_EQ(numbers.size(), 4);
    expect_agreement({numbers[0], numbers[1], numbers[3]},
                     dense_tight_binding(26, std::stod(temperature)));
  }
}

}  // namespace
}  // namespace latko::test
