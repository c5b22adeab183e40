#include <latko/io/matrix_market.hpp>

#include "support/blocks.hpp"
#include "support/files.hpp"

namespace latko::test {
namespace {

class MatrixMarket : public testing::Test {
 protected:
  TemporaryFolder folder;
  BlockGrid grid{world()};

  template <class T = Number>
  Dense read(const std::string& text) {
    const std::string path = folder.write("m.mtx", text);
    const MatrixShape shape = read_matrix_shape(path, world());
    return twin_of(read_matrix<T>(path, {grid,
                                         {repeat_blocks({1, 1, 2}, shape.rows)},
                                         {repeat_blocks({2, 1}, shape.columns)}}))
        .values;
  }
  Dense read(const std::string& kind, const std::string& body) {
    return read("%%MatrixMarket matrix " + kind + "\n" + body);
  }
};

constexpr Number kI(0, 1);

TEST_F(MatrixMarket, ReadsEveryKind) {
  EXPECT_EQ(read("coordinate real general", "2 3 3\n2 3 1.5\n1 1 -2\n2 3 1\n"),
            (Dense{{-2, 0, 0}, {0, 0, 2.5}}));
  EXPECT_EQ(read("coordinate integer symmetric", "2 2 2\n2 1 3\n2 2 4\n"), (Dense{{0, 3}, {3, 4}}));
  EXPECT_EQ(read("coordinate pattern symmetric", "2 2 1\n1 2\n"), (Dense{{0, 1}, {1, 0}}));
  EXPECT_EQ(read("coordinate real skew-symmetric", "2 2 1\n2 1 3\n"), (Dense{{0, -3}, {3, 0}}));
  EXPECT_EQ(read("coordinate complex hermitian", "2 2 2\n1 1 2 0\n2 1 0 1\n"),
            (Dense{{2, -kI}, {kI, 0}}));
  EXPECT_EQ(read("coordinate real general", "2 2 0\n"), Dense::Zero(2, 2));
  EXPECT_EQ(read("array real general", "2 3\n1\n2\n3\n4\n0\n6\n"), (Dense{{1, 3, 0}, {2, 4, 6}}));
  EXPECT_EQ(read("array complex symmetric", "2 2\n1 0\n0 1\n3 0\n"), (Dense{{1, kI}, {kI, 3}}));
  EXPECT_EQ(read("array integer skew-symmetric", "2 2\n5\n"), (Dense{{0, -5}, {5, 0}}));
}

TEST_F(MatrixMarket, TakesFilesAsPeopleSaveThem) {
  EXPECT_EQ(read("\xEF\xBB\xBF\r\n%%%matrixmarket MATRIX Coordinate\tREAL General \r\n% "
                 "note\r\n\r\n 2\t2 4\r\n"
                 "1 1 +1.0D-3\r\n\r\n%\r\n+2 1 .5 % half\r\n1 2 1.25-100\r\n2 2 1e-400"),
            (Dense{{1e-3, 1.25e-100}, {0.5, 0}}));
}

TEST_F(MatrixMarket, NamesWhatIsWrong) {
  const std::string real = "coordinate real general";
  EXPECT_REFUSED(read(""), "m.mtx': it is empty");
  EXPECT_REFUSED(read("2 2 1\n"), "line 1: a Matrix Market file starts like");
  EXPECT_REFUSED(read("\x1F\x8B\x08"), "its gzip data are truncated");
  EXPECT_REFUSED(read("coordinate reel general", ""), "'reel' is none of");
  EXPECT_REFUSED(read(real, "2 2\n"), "line 2: this line must have");
  EXPECT_REFUSED(read(real, "2 99999999999 1\n"), "the number of columns must be");
  EXPECT_REFUSED(read(real, "2 2 2\n1 1 1\n"), "ends after 1 of its 2 entries");
  EXPECT_REFUSED(read(real, "2 2 1\n1 1 1\n1 2 1\n"), "line 4: there are more than the 1 entries");
  EXPECT_REFUSED(read(real, "2 2 1\n0 1 1\n"),
                 "line 3: the row must be a whole number from 1 to 2, not '0'");
  EXPECT_REFUSED(read(real, "2 2 1\n1 1\n"), "must have 3 numbers, not 2");
  EXPECT_REFUSED(read(real, "2 2 1\n1 1 1,5\n"), "decimal point");
  for (const char* number : {"nan", "-inf", "1e400", "1-2", "0x10"})
    EXPECT_REFUSED(read(real, "2 2 1\n1 1 " + std::string(number)), "is not a finite number");
  EXPECT_REFUSED(read(real, std::string(2000000, ' ')), "line 2: it is longer than");
  EXPECT_REFUSED(read("coordinate real symmetric", "2 3 0\n"), "2 x 3 cannot have a symmetry");
  EXPECT_REFUSED(read("coordinate real symmetric", "2 2 2\n1 2 1\n2 1 1\n"),
                 "line 4: there are entries on both sides");
  EXPECT_REFUSED(read("coordinate real skew-symmetric", "2 2 1\n1 1 1\n"), "zeros on its diagonal");
  EXPECT_REFUSED(read<double>("%%MatrixMarket matrix array complex general\n2 2\n"), "is complex");
  EXPECT_REFUSED(read<float>("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 1e300"),
                 "too large");
  EXPECT_REFUSED(read_matrix<double>(folder / "m.mtx", {grid, {{3}}, {{2}}}),
                 "is 2 x 2, but the blocks cover 3 x 2");
}

template <class T>
class MatrixFiles : public testing::Test {};
TYPED_TEST_SUITE(MatrixFiles, BlockTypes, );

TYPED_TEST(MatrixFiles, RoundTripEveryBit) {
  const TemporaryFolder folder;
  std::string path = folder / "m.mtx";
  MPI_Bcast(path.data(), static_cast<int>(path.size()), MPI_CHAR, 0, world().handle());
  for (unsigned seed = 0; seed < 6; ++seed) {
    Draw draw(seed);
    const BlockGrid grid = draw.grid();
    const std::vector<int> rows = draw.sizes();
    const BlockLayout layout = draw.layout(grid, rows, draw.sizes());
    Twin twin = draw.twin(layout, detail::kIsComplex<TypeParam>);
    twin.values /= 3;
    const auto matrix = matrix_of<TypeParam>(layout, twin);
    write_matrix(path, matrix);
    EXPECT_EQ(twin_of(read_matrix<TypeParam>(path, layout)).values, twin_of(matrix).values);
  }
}

}  // namespace
}  // namespace latko::test
