#include <latko/operators/block_algebra.hpp>

#include <latko/operators/block_multiply.hpp>

#include "support/blocks.hpp"

namespace latko::test {
namespace {

template <class T>
class BlockAlgebra : public testing::Test {};
TYPED_TEST_SUITE(BlockAlgebra, BlockTypes, );

TYPED_TEST(BlockAlgebra, MatchesDenseMatrices) {
  using T = TypeParam;
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    Draw draw(seed);
    const BlockGrid grid = draw.grid();
    // Square, but cut differently along its two sides.
    const std::vector<int> rows = draw.sizes();
    const std::vector<int> columns(rows.rbegin(), rows.rend());
    const BlockLayout layout = draw.layout(grid, rows, columns);
    const Twin x = draw.twin(layout, detail::kIsComplex<T>);
    const Twin y = draw.twin(layout, detail::kIsComplex<T>);
    BlockMatrix<T> a = matrix_of<T>(layout, x);
    const BlockMatrix<T> b = matrix_of<T>(draw.layout(grid, rows, columns), y);
    const double size = 1 + x.values.norm() + y.values.norm();
    EXPECT_NEAR(frobenius_norm(a), x.values.norm(), 1e-13 * size);
    EXPECT_LT(std::abs(trace(a) - x.values.trace()), 1e-13 * size);
    EXPECT_LT(std::abs(dot(a, b) - x.values.conjugate().cwiseProduct(y.values).sum()),
              1e-14 * size * size);

    const Number factor = draw.number(detail::kIsComplex<T>);
    add(0.5, a, as_element<T>(factor), b);
    scale(a, as_element<T>(factor));
    Twin sum{factor * (0.5 * x.values + factor * y.values), x.has_block || y.has_block};
    expect_same(twin_of(a), sum, kBlockTolerance<T> * size);

    filter(a, 0.7);
    for (int i = 0; i < sum.has_block.size(); ++i) {
      const auto count = static_cast<int>(rows.size());
      auto block = block_of(sum.values, layout, i % count, i / count);
      sum.has_block(i) = block.norm() >= 0.7;
      if (!sum.has_block(i)) block.setZero();
    }
    expect_same(twin_of(a), sum, kBlockTolerance<T> * size);
  }
}

TYPED_TEST(BlockAlgebra, MakesTheIdentityAndBoundsASpectrum) {
  Draw draw(3);
  const std::vector<int> sizes{4, 1, 40, 2};
  const BlockLayout layout = draw.layout(draw.grid(), sizes, sizes);
  expect_same(twin_of(identity<TypeParam>(layout)), twin_of(layout, Dense::Identity(47, 47)));
  const Twin twin = draw.twin(layout, detail::kIsComplex<TypeParam>, 0.7);
  const Eigen::VectorXd centres = twin.values.diagonal().real();
  const Eigen::VectorXd radii =
      twin.values.cwiseAbs().rowwise().sum() - twin.values.diagonal().cwiseAbs();
  const SpectralBounds bounds = spectral_bounds(matrix_of<TypeParam>(layout, twin));
  EXPECT_NEAR(bounds.low, (centres - radii).minCoeff(), 1e-12);
  EXPECT_NEAR(bounds.high, (centres + radii).maxCoeff(), 1e-12);
}

TEST(Algebra, MeasuresAndFiltersElementsWhoseSquaresUnderflow) {
  const BlockAxis axis{{4, 1, 4}};
  const BlockLayout layout(BlockGrid(world()), axis, axis);
  const BlockMatrix<double> one = identity<double>(layout);
  BlockMatrix<double> tiny = one.clone();
  scale(tiny, 1e-200);
  EXPECT_DOUBLE_EQ(frobenius_norm(tiny), 3e-200);
  for (const int tile : {1, 12}) {
    BlockMatrix<double> product(layout);
    MultiplyOptions options;
    options.filter = 1.5e-200;
    options.tile = tile;
    multiply(1, tiny, one, 0, product, options);
    EXPECT_EQ(product.blocks(), 2) << tile;
  }
  filter(tiny, 1.5e-200);
  EXPECT_EQ(tiny.blocks(), 2);
}

TEST(Algebra, RefusesShapesThatDoNotFit) {
  const BlockGrid grid(world());
  BlockMatrix<double> wide(BlockLayout(grid, {{2}}, {{3}}));
  const BlockMatrix<double> square(BlockLayout(grid, {{2}}, {{2}}));
  EXPECT_REFUSED(trace(wide), "not one of 2 x 3");
  EXPECT_REFUSED(identity<double>(wide.layout()), "2 x 3");
  EXPECT_REFUSED(add(1, wide, 1, square),
                 "2 x 2 in 1 x 1 blocks does not have the block sizes of one of 2 x 3");
  EXPECT_REFUSED(filter(wide, NAN), "must be 0 or positive");
}

}  // namespace
}  // namespace latko::test
