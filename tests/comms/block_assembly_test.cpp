#include <numeric>

#include <latko/core/profile.hpp>

#include "support/blocks.hpp"

namespace latko::test {
namespace {

template <class T>
class BlockAssembly : public testing::Test {};
TYPED_TEST_SUITE(BlockAssembly, BlockTypes, );

TYPED_TEST(BlockAssembly, GivesBackWhatWasPutInOnAnyLayout) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    Draw draw(seed);
    const BlockGrid grid = draw.grid();
    const std::vector<int> rows = draw.sizes();
    const std::vector<int> columns = draw.sizes();
    const BlockLayout layout = draw.layout(grid, rows, columns);
    const Twin twin = draw.twin(layout, detail::kIsComplex<TypeParam>);
    const auto matrix = matrix_of<TypeParam>(layout, twin);
    expect_same(twin_of(matrix), twin);
    EXPECT_EQ(matrix.blocks(), twin.has_block.count());
    expect_same(twin_of(redistributed(matrix, draw.layout(grid, rows, columns))), twin);
    expect_same(twin_of(transposed(matrix)), apply(Transpose::yes, twin));
    const BlockLayout mirror = layout.transposed();
    expect_same(
        twin_of(redistributed(
            matrix, draw.layout(grid, mirror.block_rows().sizes, mirror.block_columns().sizes),
            Transpose::conjugate)),
        apply(Transpose::conjugate, twin));
  }
}

TYPED_TEST(BlockAssembly, MirrorsOneTriangle) {
  Draw draw(1);
  const std::vector<int> sizes{3, 0, 1, 9, 4};
  for (const Symmetry symmetry : {Symmetry::symmetric, Symmetry::hermitian}) {
    const BlockLayout layout = draw.layout(draw.grid(), sizes, sizes);
    const Twin half = draw.twin(layout, detail::kIsComplex<TypeParam>, 0.4);
    const Twin mirror =
        apply(symmetry == Symmetry::hermitian ? Transpose::conjugate : Transpose::yes, half);
    const Twin whole{half.values + mirror.values, half.has_block || mirror.has_block};
    Twin triangle = whole;
    for (int i = 0; i < 5; ++i) triangle.has_block.row(i).tail(4 - i).setZero();
    expect_same(twin_of(assemble(layout, list_of<TypeParam>(layout, triangle), symmetry)), whole);
    EXPECT_REFUSED(assemble(layout, list_of<TypeParam>(layout, whole), symmetry), "one triangle");
  }
}

TEST(BlockMatrix, GivesSingleBlocksAndSharesNothingWithItsCopies) {
  const BlockLayout layout(BlockGrid(alone()), {{2, 1}}, {{1, 3}});
  const auto matrix = assemble(layout, BlockList<double>{{1, 0}, {1, 0}, {1, 2, 3, 4, 5}});
  EXPECT_EQ(matrix.local_block(1, 1), (std::vector<double>{1, 2, 3}));
  EXPECT_EQ(matrix.local_block(0, 0), (std::vector<double>{4, 5}));
  EXPECT_EQ(matrix.local_block(0, 1), std::nullopt);
  EXPECT_NE(matrix.clone().view().values, matrix.view().values);
  EXPECT_NE(redistributed(matrix, layout).view().values, matrix.view().values);
}

TEST(BlockMatrix, TransposesWithoutTheHost) {
  const BlockLayout layout(BlockGrid(alone()), {{2, 1}}, {{1, 3}});
  const auto matrix = assemble(layout, BlockList<double>{{1, 0}, {1, 0}});
  const Profile before = profile();
  EXPECT_EQ(transposed(matrix).layout().rows(), 4);
  EXPECT_EQ(profile().host_to_device.count, before.host_to_device.count);
  EXPECT_EQ(profile().device_to_host.count, before.device_to_host.count);
}

TEST(BlockMatrix, HasOffsetsBeyond32Bits) {
  const BlockAxis axis{std::vector<int>(40, kLargestBlock)};
  const BlockLayout layout(BlockGrid(alone()), axis, axis);
  const detail::Workspace& space = layout.grid().device();
  std::vector<int> indices(40);
  std::iota(indices.begin(), indices.end(), 0);
  const auto list = space.copy_of("indices", indices.data(), 40, detail::Memory::pinned_host);
  EXPECT_EQ(pattern_of(frame_of(layout, space), {40, list.data(), list.data(), nullptr}).values,
            std::int64_t{40} << 28U);
}

TEST(BlockLayout, DealsOutEachSizeInTurn) {
  const BlockGrid grid(world(), {1});
  const BlockAxis axis{repeat_blocks({13, 5, 5}, std::int64_t{23} * 12)};
  const BlockLayout layout(grid, axis, axis);
  std::vector<int> loads(world().size());
  for (std::size_t j = 0; j < axis.sizes.size(); ++j)
    loads[layout.block_columns().owners[j]] += axis.sizes[j];
  EXPECT_EQ(loads, std::vector<int>(world().size(), 23 * 12 / world().size()));
}

TEST(BlockLayout, RefusesWhatDoesNotFitOnEveryRank) {
  const BlockGrid grid(world());
  EXPECT_EQ(repeat_blocks({4, 1, 1}, 11), (std::vector<int>{4, 1, 1, 4, 1}));
  EXPECT_REFUSED(repeat_blocks({4, 1, 1}, 7), "a size of 7: repeated, it covers 6 or 10");
  EXPECT_REFUSED(repeat_blocks({0}, 7), "not zero");
  EXPECT_REFUSED(repeat_blocks({1}, 2000000000), "larger blocks");
  EXPECT_REFUSED(BlockGrid(world(), {5}), "5 equal rows");
  EXPECT_REFUSED(BlockLayout(grid, {{-1}}, {{1}}), "not -1");
  EXPECT_REFUSED(BlockLayout(grid, {{1}, {9}}, {{1}}), "an owner must be");
  EXPECT_REFUSED(BlockLayout(grid, {{1, 1}, {0}}, {{1}}), "2 block sizes, but 1 owners");

  const BlockLayout layout(grid, {{2, 1}}, {{1, 3}});
  const auto from_last = [&](const BlockList<double>& list) {
    assemble(layout, world().rank() == world().size() - 1 ? list : BlockList<double>{});
  };
  EXPECT_REFUSED(from_last({{2}, {0}}), "no block (2, 0) among 2 x 2");
  EXPECT_REFUSED(from_last({{0, 0}, {1, 1}}), "more than once");
  EXPECT_REFUSED(from_last({{0}, {1}, {1.0}}), "6 values, but 1 are given");
  EXPECT_REFUSED(assemble(layout, BlockList<double>{}, Symmetry::symmetric), "3 x 4");
  if (world().size() == 1) return;
  EXPECT_REFUSED(assemble(layout, BlockList<double>{{0}, {1}}), "more than one rank");
  EXPECT_REFUSED(BlockLayout(grid, {{1 + world().rank()}}, {{1}}), "differ from rank to rank");
}

}  // namespace
}  // namespace latko::test
