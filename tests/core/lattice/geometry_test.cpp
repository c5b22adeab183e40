#include <random>
#include <set>

#include <latko/core/lattice/process_grid.hpp>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

TEST(ProcessGrid, HasTheLeastSurfaceAndPrefersTime) {
  EXPECT_EQ(choose_process_grid({8, 8, 8, 8}, 2), (Coordinate{1, 1, 1, 2}));
  EXPECT_EQ(choose_process_grid({64, 8, 8, 8}, 4), (Coordinate{4, 1, 1, 1}));
  EXPECT_EQ(choose_process_grid({4, 6, 8, 12}, 3), (Coordinate{1, 1, 1, 3}));
  EXPECT_EQ(choose_process_grid({32, 32, 32, 32}, 256), (Coordinate{4, 4, 4, 4}));
}

TEST(ProcessGrid, RefusalsNameWhatWorks) {
  EXPECT_REFUSED(choose_process_grid({4, 6, 8, 12}, 5), "use 4 ranks");
  EXPECT_REFUSED(check_process_grid({4, 6, 8, 12}, {1, 2, 1, 1}, 2), "the grid 1,1,1,2 works");
  EXPECT_REFUSED(check_process_grid({4, 6, 8, 12}, {1, 1, 2, 2}, 2), "needs 4 ranks");
  EXPECT_REFUSED(check_process_grid({4, 6, 8, 12}, {0, 1, 1, 1}, 1), "does not divide");
  EXPECT_REFUSED(check_process_grid({4, 6, 8, 12}, {-1, -1, 1, 1}, 1), "does not divide");
  EXPECT_REFUSED(check_lattice_size({4, 5, 4, 4}), "extent 5 in y");
  EXPECT_REFUSED(check_lattice_size({4, 4, 0, 4}), "extent 0 in z");
  EXPECT_REFUSED(Geometry(alone(), {512, 512, 512, 512}), "use more ranks");
}

TEST(Coordinate, IndicesAre64Bit) {
  const Coordinate size{512, 512, 512, 1024};
  const Coordinate last{511, 511, 511, 1023};
  EXPECT_EQ(index_of(last, size), (std::int64_t{1} << 37) - 1);
  EXPECT_EQ(coordinate_of(index_of(last, size), size), last);
}

TEST(Coordinate, IsReadAsPeopleTypeIt) {
  for (const char* text : {"8,4,2,16", "8x4x2x16", "8.4.2.16", " 8 4\t2  16 ", "8, 4 ,2 X 16"}) {
    EXPECT_EQ(parse_coordinate("it", text), (Coordinate{8, 4, 2, 16})) << text;
  }
  for (const char* text :
       {"", "8", "8,4,2", "8,4,2,16,", "8,,4,2", "8,4,2,1e1", "8-4-2-1", "1,1,1,9999999999"}) {
    EXPECT_REFUSED(parse_coordinate("it", text), "X,Y,Z,T") << text;
  }
}

TEST(FastDivisor, AgreesWithDivision) {
  std::mt19937 random(1);
  constexpr int kLargest = std::numeric_limits<int>::max();
  for (int trial = 0; trial < 20000; ++trial) {
    const int d = trial < 300 ? trial + 1 : static_cast<int>(random() >> (1 + trial % 30)) | 1;
    for (const int n :
         {0, d - 1, d, kLargest / d * d - 1, kLargest, static_cast<int>(random() / 2)}) {
      ASSERT_EQ(detail::FastDivisor(d).quotient(n), n / d) << n << " / " << d;
    }
  }
}

LATKO_TEST_ON_LATTICES(Layout);

TEST_P(Layout, GivesEachSiteItsOwnPlaceAndFindsItsNeighbors) {
  const detail::SiteLayout& layout = geometry.layout();
  std::set<std::pair<int, int>> places;
  int mistakes = 0;
  for (std::int64_t index = 0; index < geometry.local_volume(); ++index) {
    const Coordinate x = coordinate_of(index, layout.extent);
    const detail::Site site = layout.site_at(x);
    places.emplace(site.cell, site.lane);
    const detail::CellPosition position = layout.position(site.cell);
    if (!(layout.coordinate(site) == x) || position.parity != (x[0] + x[1] + x[2] + x[3]) % 2)
      ++mistakes;
    for (int direction = 0; direction < detail::kDirections; ++direction) {
      const auto next = layout.neighbor<double>(site, layout.step(position, direction), direction);
      const Coordinate expected =
          shifted(x, direction / 2, direction % 2 == 0 ? 1 : -1, layout.extent);
      if (!(layout.coordinate(next) == expected)) ++mistakes;
    }
  }
  EXPECT_EQ(mistakes, 0);
  EXPECT_EQ(places.size(), geometry.local_volume());
}

TEST(Lanes, AreFilledWhereTheExtentsAllow) {
  EXPECT_EQ(Geometry(alone(), {24, 24, 24, 24}).layout().lanes, kMaxLanes);
  EXPECT_EQ(Geometry(alone(), {6, 6, 6, 32}).layout().lanes, kMaxLanes);
  EXPECT_EQ(Geometry(alone(), {6, 6, 6, 6}).layout().lanes, 1);
}

TEST(Lanes, ThatStayEmptyGetANoteWithBetterExtents) {
  EXPECT_FALSE(Geometry(alone(), {6, 6, 6, 32}).note_on_lanes());
  EXPECT_FALSE(Geometry(alone(), {2, 2, 2, 2}).note_on_lanes());
  const std::optional<std::string> note = Geometry(alone(), {6, 6, 6, 12}).note_on_lanes();
  ASSERT_EQ(note.has_value(), kMaxLanes > 2);
  const char* better = kMaxLanes == 16 ? "of 6,8,8,12 would" : "of 6,6,8,12 would";
  EXPECT_EQ(note.value_or("").find(better) != std::string::npos, kMaxLanes > 2);
}

}  // namespace
}  // namespace latko::test
