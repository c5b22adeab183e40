#include <latko/comms/block_assembly.hpp>

#include "support/blocks.hpp"

namespace latko::test {
namespace {

template <class T>
class Triangle : public testing::Test {};
TYPED_TEST_SUITE(Triangle, BlockTypes, );

TYPED_TEST(Triangle, IsStoredOnceAndMovesBetweenLayouts) {
  using T = TypeParam;
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    Draw draw(seed);
    const BlockGrid grid = draw.grid();
    const std::vector<int> sizes = draw.sizes();
    const Symmetry symmetry = seed % 2 == 0 ? Symmetry::symmetric : Symmetry::hermitian;
    const BlockLayout layout = draw.square(grid, sizes, symmetry);
    const Twin twin = draw.twin(layout, detail::kIsComplex<T>);
    const BlockMatrix<T> triangle = matrix_of<T>(layout, twin);
    expect_same(twin_of(triangle), twin);
    EXPECT_EQ(2 * triangle.blocks(),
              twin.has_block.count() + twin.has_block.matrix().diagonal().count());
    const BlockMatrix<T> whole = matrix_of<T>(draw.square(grid, sizes, Symmetry::general), twin);
    for (const Transpose op : {Transpose::no, Transpose::yes, Transpose::conjugate}) {
      const Twin expected = apply(op, twin);
      expect_same(twin_of(redistributed(triangle, draw.square(grid, sizes, Symmetry::general), op)),
                  expected);
      expect_same(twin_of(redistributed(triangle, draw.square(grid, sizes, symmetry), op)),
                  expected);
      expect_same(twin_of(redistributed(whole, layout, op)), expected);
      expect_same(twin_of(transposed(triangle, op)), expected);
    }
  }
}

TEST(Triangles, RefuseValuesWithoutTheirSymmetry) {
  const BlockAxis axis{{2, 1}};
  const BlockLayout layout(BlockGrid(world()), axis, axis, Symmetry::hermitian);
  const auto from_first = [&](const BlockLayout& target, const BlockList<Number>& list) {
    return assemble(target, world().rank() == 0 ? list : BlockList<Number>{});
  };
  EXPECT_REFUSED(from_first(layout, {{0}, {0}, {1, 0, 2, 1}}), "block (0, 0) is not Hermitian");
  EXPECT_REFUSED(from_first(layout, {{1}, {1}, {Number(1, 1)}}), "block (1, 1) is not Hermitian");
  EXPECT_REFUSED(from_first(layout, {{0, 1}, {1, 0}, {1, 2, 1, 2}}),
                 "block (0, 1) of a symmetric matrix");
  EXPECT_REFUSED(redistributed(from_first(layout.general(), {{0}, {1}, {1, 2}}), layout),
                 "is not Hermitian");
  EXPECT_REFUSED(redistributed(from_first(layout, {{0}, {1}, {1, Number(0, 2)}}),
                               layout.with_symmetry(Symmetry::symmetric)),
                 "is not symmetric");
  // The squares of these underflow.
  EXPECT_REFUSED(from_first(layout, {{0}, {0}, {0, 0, 1e-200, 0}}),
                 "block (0, 0) is not Hermitian");
  EXPECT_REFUSED(redistributed(from_first(layout.general(), {{0}, {1}, {1e-200, 0}}), layout),
                 "is not Hermitian");
  EXPECT_REFUSED(assemble(layout, BlockList<Number>{}, Symmetry::symmetric), "another symmetry");
  EXPECT_REFUSED(BlockLayout(layout.grid(), axis, {{1, 2}}, Symmetry::symmetric),
                 "the same block sizes");

  const Dense settled = twin_of(from_first(layout, {{0}, {0}, {1, 2 + 1e-12, 2, 1}})).values;
  EXPECT_EQ(settled, settled.adjoint());
}

}  // namespace
}  // namespace latko::test
