// The matrices are built from their eigenvectors, so the right answers are known.

#include <latko/solvers/density.hpp>

#include <latko/operators/block_algebra.hpp>

#include "support/blocks.hpp"

namespace latko::test {
namespace {

constexpr int kOrder = 24;

template <class T>
class DensityMatrix : public testing::Test {
 protected:
  Draw draw{5};
  BlockLayout layout =
      draw.layout(draw.grid(), repeat_blocks({4, 1, 1}, kOrder), repeat_blocks({4, 1, 1}, kOrder));
  Dense states = random_unitary(draw, kOrder, detail::kIsComplex<T>);
  Eigen::VectorXd energies = Eigen::VectorXd::LinSpaced(kOrder, -20, 3);
  static constexpr double kTolerance = std::is_same_v<T, float> ? 2e-3 : 1e-8;

  BlockMatrix<T> sparse(const Dense& dense) const {
    return matrix_of<T>(layout, twin_of(layout, dense));
  }
  Dense hamiltonian() const { return with_spectrum(states, energies); }
  Dense projector(int occupied) const {
    return states.leftCols(occupied) * states.leftCols(occupied).adjoint();
  }
};
TYPED_TEST_SUITE(DensityMatrix, BlockTypes, );

TYPED_TEST(DensityMatrix, ProjectsOnTheLowestStates) {
  for (const int occupied : {0, 1, 10, kOrder - 1, kOrder}) {
    SCOPED_TRACE(occupied);
    const auto density = density_matrix(this->sparse(this->hamiltonian()), occupied);
    EXPECT_LT((twin_of(density.matrix).values - this->projector(occupied)).norm(),
              this->kTolerance);
    EXPECT_NEAR(density.trace, occupied, this->kTolerance);
    EXPECT_NEAR(density.energy, this->energies.head(occupied).sum(), this->kTolerance);
    EXPECT_LT(density.iterations, 45);
  }
}

TYPED_TEST(DensityMatrix, TakesAnOverlapInAnyUnits) {
  const Dense basis = random_unitary(this->draw, kOrder, detail::kIsComplex<TypeParam>);
  for (const double unit : {1e-6, 1.0, 1e6}) {
    const Eigen::VectorXd roots = Eigen::VectorXd::LinSpaced(kOrder, 0.3, 1.5) * std::sqrt(unit);
    const Dense root = with_spectrum(basis, roots);
    const auto overlap = this->sparse(root * root);
    EXPECT_LT((root * twin_of(inverse_square_root(overlap).matrix).values -
               Dense::Identity(kOrder, kOrder))
                  .norm(),
              this->kTolerance);
    const auto density =
        density_matrix(this->sparse(root * this->hamiltonian() * root), overlap, 7);
    EXPECT_LT((root * twin_of(density.matrix).values * root - this->projector(7)).norm(),
              this->kTolerance);
    EXPECT_NEAR(density.trace, 7, this->kTolerance);
    EXPECT_NEAR(density.energy, this->energies.head(7).sum(), this->kTolerance);
  }
}

TYPED_TEST(DensityMatrix, RefusesWhatHasNoAnswer) {
  const auto h = this->sparse(this->hamiltonian());
  EXPECT_REFUSED(density_matrix(h, kOrder + 1), "0 to 24, not 25");
  EXPECT_REFUSED(density_matrix(h, 3, 0.5), "under 0.01");
  EXPECT_REFUSED(density_matrix(identity<TypeParam>(this->layout), 3), "there is no gap");
  Dense skewed = this->hamiltonian();
  skewed(0, 9) += 0.1;
  EXPECT_REFUSED(density_matrix(this->sparse(skewed), 3), "the Hamiltonian is not ");
  EXPECT_REFUSED(density_matrix(h, this->sparse(skewed), 3), "the overlap matrix is not ");

  Eigen::VectorXd spectrum = Eigen::VectorXd::LinSpaced(kOrder, 1, 2);
  for (const double least : {-1.0, -1e-3, 0.0}) {
    spectrum[0] = least;
    EXPECT_REFUSED(density_matrix(h, this->sparse(with_spectrum(this->states, spectrum)), 3),
                   "not positive definite");
  }
  EXPECT_REFUSED(density_matrix(h, BlockMatrix<TypeParam>(this->layout), 3),
                 "not positive definite");

  for (const int occupied : {1, 10, kOrder - 1}) {
    Eigen::VectorXd levels = this->energies;
    levels[occupied] = levels[occupied - 1];
    for (const Dense& vectors : {this->states, Dense(Dense::Identity(kOrder, kOrder))})
      EXPECT_REFUSED(density_matrix(this->sparse(with_spectrum(vectors, levels)), occupied, 0),
                     "there is no gap");
  }
}

TYPED_TEST(DensityMatrix, IsRightOrRefusedWithAnIllConditionedOverlap) {
  const Dense basis = random_unitary(this->draw, kOrder, detail::kIsComplex<TypeParam>);
  Eigen::VectorXd roots(kOrder);
  for (int i = 0; i < kOrder; ++i) roots[i] = std::pow(10, -3.0 * i / (kOrder - 1));
  const Dense root = with_spectrum(basis, roots);
  const auto h = this->sparse(root * this->hamiltonian() * root);
  const auto s = this->sparse(root * root);
  if constexpr (std::is_same_v<TypeParam, float>) {
    EXPECT_REFUSED(density_matrix(h, s, 7), "or take double precision");
  } else {
    const Dense inverse = with_spectrum(basis, roots.cwiseInverse());
    const Dense expected = inverse * this->projector(7) * inverse;
    const auto rough = DensitySolver<TypeParam>(s, {{1e-12, 1e-3}}).solve(h, 7, true);
    EXPECT_LT((twin_of(rough.matrix).values - expected).norm(), 1e-3 * expected.norm());
    for (const double filter : {1e-3, 1e-6}) {
      const auto density = density_matrix(h, s, 7, filter);
      const Dense p = twin_of(density.matrix).values;
      EXPECT_LT((p - expected).norm(), filter * expected.norm());
      EXPECT_EQ(p, p.adjoint());
      EXPECT_NEAR(density.error, (p * root * root * p - p).norm(), 1e-9 * p.norm());
    }
  }
}

using DensityInDouble = DensityMatrix<double>;

TEST_F(DensityInDouble, ResolvesASmallGap) {
  energies[10] = energies[9] + 1e-5;
  EXPECT_LT(
      (twin_of(density_matrix(sparse(hamiltonian()), 10).matrix).values - projector(10)).norm(),
      1e-6);
}

/// Its bonds are 1 and `weaker` in turn, so its energies are ±|1 + weaker exp(ik)|.
BlockMatrix<double> ring(int cells, double weaker) {
  const BlockAxis axis{std::vector<int>(cells, 2)};
  BlockList<double> bonds;
  for (int i = 0; i < cells && world().rank() == 0; ++i) {
    bonds.add(i, i, {0, 1, 1, 0});
    bonds.add(i, (i + 1) % cells, {0, weaker, 0, 0});
  }
  return assemble(BlockLayout(BlockGrid(world()), axis, axis), bonds, Symmetry::symmetric);
}

TEST(Density, TellsAMetalFromASmallGapAtACoarseFilter) {
  const auto metal = ring(100, 1);
  EXPECT_REFUSED(density_matrix(metal, 100, 1e-3), "there is no gap");
  // One state fewer fills a shell.
  EXPECT_NEAR(density_matrix(metal, 99, 1e-3).energy, -2 / std::tan(M_PI / 200), 1e-3);
}

TEST(Density, OfAMetalHasItsFermiDiracEnergy) {
  const Density<double> density = DensitySolver<double>({{}, 0.05}).solve(ring(100, 1), 100);
  EXPECT_NEAR(density.trace, 100, 1e-9);
  EXPECT_NEAR(density.energy, -127.1927688699, 1e-9);
  EXPECT_NEAR(density.chemical_potential.value_or(NAN), 0, 1e-9);
}

TEST(Density, OfALongerChainTakesMemoryAndFlopsInProportion) {
  const auto cost = [](int cells) {
    const auto h = ring(cells, 0.2);
    const std::int64_t before = profile().device_bytes;
    const Density<double> density = density_matrix(h, cells, 1e-6);
    // The pool still holds all that was needed.
    return std::pair(static_cast<double>(profile().device_bytes - before), density.work.flops);
  };
  const auto [bytes, flops] = cost(600);
  const auto [more_bytes, more_flops] = cost(6000);
  EXPECT_LT(world().sum(more_bytes), 12 * world().sum(bytes));
  EXPECT_LT(more_flops, 12 * flops);
}

TEST(Density, StopsAtTheAccuracyOfItsFilter) {
  constexpr int kCells = 150;
  double energy = 0;
  for (int i = 0; i < kCells; ++i) energy -= std::abs(1.0 + std::polar(0.5, 2 * M_PI * i / kCells));
  const auto h = ring(kCells, 0.5);
  std::int64_t blocks = 0;
  for (const double filter : {1e-3, 1e-6, 1e-10}) {
    const auto density = density_matrix(h, kCells, filter);
    EXPECT_NEAR(density.energy / energy, 1, filter);
    EXPECT_LT(density.error, 10 * filter * std::sqrt(kCells));
    EXPECT_LT(density.iterations, 25);
    EXPECT_GT(density.matrix.blocks(), blocks);
    blocks = density.matrix.blocks();
  }
  EXPECT_LT(blocks, kCells * kCells / 2);
}

}  // namespace
}  // namespace latko::test
