#include <latko/io/matrix_hdf5.hpp>

#include <latko/core/detail/runtime/broadcast_text.hpp>

#include "support/blocks.hpp"
#include "support/files.hpp"

namespace latko::test {
namespace {

template <class T>
class MatrixHdf5 : public testing::Test {
 protected:
  TemporaryFolder folder;
  std::string path = detail::broadcast_text(world(), folder / "m.h5", 0);

  void TearDown() override { world().barrier(); }

  void change_file(const std::function<std::string(const std::string&)>& change) const {
    world().barrier();
    if (world().rank() == 0) folder.write("m.h5", change(read_file(path)));
    world().barrier();
  }
};
TYPED_TEST_SUITE(MatrixHdf5, BlockTypes, );

TYPED_TEST(MatrixHdf5, KeepsBlocksAndSymmetryForAnyNumberOfRanks) {
  using T = TypeParam;
  for (unsigned seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    Draw draw(seed);
    const BlockGrid grid = draw.grid();
    const Symmetry symmetry = draw.symmetry();
    const std::vector<int> rows = draw.sizes();
    const std::vector<int> columns = symmetry == Symmetry::general ? draw.sizes() : rows;
    const BlockLayout layout = draw.layout(grid, rows, columns).with_symmetry(symmetry);
    const Twin twin = draw.twin(layout, detail::kIsComplex<T>);
    write_matrix_hdf5(this->path, matrix_of<T>(layout, twin));

    const StoredMatrix stored = read_stored_matrix(this->path, world());
    EXPECT_EQ(std::tie(stored.row_sizes, stored.column_sizes, stored.symmetry),
              std::tie(rows, columns, symmetry));
    EXPECT_EQ(std::tuple(stored.rows, stored.columns, stored.is_complex),
              std::tuple(layout.rows(), layout.columns(), detail::kIsComplex<T>));
    expect_same(twin_of(read_matrix_hdf5<T>(this->path, layout)), twin);
    expect_same(twin_of(read_matrix_hdf5<Number>(this->path, draw.layout(grid, rows, columns))),
                twin);
    const BlockGrid fewer(world().split(world().rank() == 0 ? 0 : 1, 0));
    expect_same(twin_of(read_matrix_hdf5<T>(this->path, {fewer, {rows}, {columns}, symmetry})),
                twin);
  }
}

using StoredMatrices = MatrixHdf5<double>;

TEST_F(StoredMatrices, OfVersion1Open) {
  const BlockAxis axis{{2, 1}};
  Dense expected(3, 3);
  expected << 1, Number(0, -1), 0.5, Number(0, 1), 2, Number(0, 3), 0.5, Number(0, -3), 0;
  const BlockLayout layout(BlockGrid(world()), axis, axis, Symmetry::hermitian);
  expect_same(
      twin_of(read_matrix_hdf5<Number>(source_path("tests/io/matrix-version-1.h5"), layout)),
      twin_of(layout, expected));
}

TEST_F(StoredMatrices, AreRefusedWithTheCause) {
  const BlockGrid grid(world());
  const BlockLayout layout(grid, {{2, 1}}, {{1}});
  constexpr double kMark = 1.25e200;
  write_matrix_hdf5(path, matrix_of<double>(layout, twin_of(layout, Dense::Constant(3, 1, kMark))));
  EXPECT_REFUSED(read_matrix_hdf5<double>(path, {grid, {{1, 2}}, {{1}}}),
                 "whose sizes are not those");
  EXPECT_REFUSED(read_matrix_hdf5<float>(path, layout), "too large for this precision");
  EXPECT_REFUSED(read_matrix<double>(path, layout), "it holds HDF5 data");
  change_file([&](const std::string& bytes) {
    return replaced(bytes, std::string(reinterpret_cast<const char*>(&kMark), sizeof kMark),
                    std::string(sizeof kMark, '1'));
  });
  EXPECT_REFUSED(read_matrix_hdf5<double>(path, layout), "it fails its checksum");
  change_file([](const std::string& bytes) { return bytes.substr(0, bytes.size() - 9); });
  EXPECT_REFUSED(read_matrix_hdf5<double>(path, layout), "truncated");

  const BlockAxis axis{{2, 1}};
  EXPECT_REFUSED(
      read_matrix_hdf5<double>(source_path("tests/io/matrix-version-1.h5"), {grid, axis, axis}),
      "is complex");
  EXPECT_REFUSED(read_stored_matrix(source_path("tests/inputs/ring.mtx"), world()),
                 "Matrix Market file, not HDF5");
  change_file([](const std::string& /*bytes*/) {
    return read_file(source_path("tests/io/spinors-version-1.h5"));
  });
  EXPECT_REFUSED(read_stored_matrix(path, world()), "not a matrix");
  EXPECT_REFUSED(write_matrix_hdf5(path, BlockMatrix<double>(layout)), "would be lost");
}

}  // namespace
}  // namespace latko::test
