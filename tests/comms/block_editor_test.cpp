#include <latko/comms/block_editor.hpp>

#include <functional>

#include <latko/operators/block_algebra.hpp>

#include "support/blocks.hpp"

namespace latko::test {
namespace {

template <class T>
std::vector<T> values_of(const Dense& block) {
  std::vector<T> values;
  for (const Number& number : block.reshaped()) values.push_back(as_element<T>(number));
  return values;
}

/// Calls `visit(i, j, values)` for each block of a twin that the layout stores.
template <class T, class Visit>
void for_each_stored(const BlockLayout& layout, const Twin& twin, const Visit& visit) {
  for (int i = 0; i < twin.has_block.rows(); ++i) {
    for (int j = layout.symmetry() == Symmetry::general ? 0 : i; j < twin.has_block.cols(); ++j) {
      if (twin.has_block(i, j)) visit(i, j, values_of<T>(block_of(twin.values, layout, i, j)));
    }
  }
}

template <class T>
class Editor : public testing::Test {};
TYPED_TEST_SUITE(Editor, BlockTypes, );

TYPED_TEST(Editor, ChangesInPlaceThenPutsThenAdds) {
  using T = TypeParam;
  const int ranks = world().size();
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    Draw draw(seed);
    const BlockGrid grid = draw.grid();
    const BlockLayout layout = draw.square(grid, draw.atoms(12), draw.symmetry());
    const auto any_twin = [&] { return draw.twin(layout, detail::kIsComplex<T>); };
    const Twin old = any_twin();
    const Twin puts = any_twin();
    const Twin sums = any_twin();
    const Twin reserved = any_twin();
    BlockMatrix<T> matrix = matrix_of<T>(layout, old);
    BlockEditor<T> editor(matrix);
    for (const HostBlock<T>& block : editor.blocks()) {
      EXPECT_EQ(std::vector<T>(block.values, block.values + block.rows * block.columns),
                values_of<T>(block_of(old.values, layout, block.block_row, block.block_column)));
      for (int e = 0; e < block.rows * block.columns; ++e) block.values[e] *= -2;
    }
    for_each_stored<T>(layout, puts, [&](int i, int j, const std::vector<T>& values) {
      if ((i + 3 * j) % ranks != world().rank()) return;
      editor.add(i, j, values);
      editor.put(i, j, values);
    });
    for (int turn = 0; turn < 2; ++turn)
      for_each_stored<T>(layout, sums,
                         [&](int i, int j, const auto& values) { editor.add(i, j, values); });
    for_each_stored<T>(layout, reserved,
                       [&](int i, int j, const auto& /*values*/) { editor.reserve(i, j); });
    expect_same(twin_of(matrix), old);
    editor.finalize();
    EXPECT_FALSE(editor.has_changes());

    Twin expected{-2 * old.values,
                  old.has_block || puts.has_block || sums.has_block || reserved.has_block};
    for_each_stored<T>(layout.general(), puts, [&](int i, int j, const auto& /*values*/) {
      block_of(expected.values, layout, i, j) = block_of(puts.values, layout, i, j);
    });
    expected.values += 2 * ranks * sums.values;
    const Twin found = twin_of(matrix);
    expect_same(found, expected, kBlockTolerance<T> * expected.values.norm());
    for (int i = 0; i < found.has_block.rows(); ++i) {
      for (int j = 0; j < found.has_block.cols(); ++j) {
        const bool is_here = found.has_block(i, j) && layout.owner(i, j) == world().rank();
        EXPECT_EQ(editor.get(i, j),
                  is_here ? std::optional(values_of<T>(block_of(found.values, layout, i, j)))
                          : std::nullopt);
      }
    }
  }
}

TEST(Editing, ShowsItsOwnChangesAndNamesTheBlockOfAnError) {
  const BlockAxis axis{{2, 1}};
  const BlockLayout layout(BlockGrid(world()), axis, axis, Symmetry::symmetric);
  BlockMatrix<double> matrix(layout);
  BlockEditor<double> editor(matrix);
  if (layout.owner(0, 1) == world().rank()) {
    editor.put(0, 1, {1, 2});
    editor.add(0, 1, {10, 10});
    EXPECT_EQ(editor.get(1, 0), std::vector<double>({11, 12}));
  }
  EXPECT_REFUSED(editor.put(0, 1, {1, 2, 3}), "block (0, 1) is 2 x 1, but 3 values");
  EXPECT_REFUSED(editor.add(1, 0, {1, 2}), "block (1, 0) is under the diagonal");
  EXPECT_REFUSED(editor.reserve(0, 2), "no block (0, 2)");
  EXPECT_REFUSED(editor.get(-1, 0), "no block (-1, 0)");
  editor.finalize();
  const Twin before = twin_of(matrix);
  EXPECT_EQ(before.values.sum(), 46.0);

  editor.add(0, 0, {1, 0, 2, 1});
  EXPECT_REFUSED(editor.finalize(), "block (0, 0) is not symmetric");
  editor.put(1, 1, {1});
  if (world().size() > 1) {
    EXPECT_REFUSED(editor.finalize(), "block (1, 1) is given by more than one rank");
  }
  expect_same(twin_of(matrix), before);
  editor.blocks();
  matrix = BlockMatrix<double>(layout);
  EXPECT_REFUSED(editor.finalize(), "was changed while an editor");
}

TEST(Editing, NeverOverwritesOrHidesAnotherChange) {
  const BlockLayout layout(BlockGrid(world()), {{1}}, {{1}});
  using Matrix = BlockMatrix<double>;
  // Each turns 1 into 2.
  const std::vector<std::function<void(Matrix&)>> changes{
      [](Matrix& m) { scale(m, 2); }, [](Matrix& m) { scale(m, {2.0}, {}); },
      [](Matrix& m) { shift_diagonal(m, 1); }, [](Matrix& m) { set_diagonal(m, {2.0}); },
      [](Matrix& m) { add(1, m, 1, m); }};
  for (const auto& change : changes) {
    Matrix held = identity<double>(layout);
    BlockEditor<double> writer(held);
    writer.blocks();
    change(held);
    EXPECT_REFUSED(writer.finalize(), "was changed while an editor");
    EXPECT_EQ(trace(held), 2);

    Matrix read = identity<double>(layout);
    BlockEditor<double> reader(read);
    const auto before = reader.get(0, 0);
    change(read);
    if (before) {
      EXPECT_EQ(reader.get(0, 0), std::vector<double>{2});
    }
  }
}

}  // namespace
}  // namespace latko::test
