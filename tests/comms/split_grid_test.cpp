#include <latko/comms/split_grid.hpp>
#include <latko/core/profile.hpp>
#include <latko/operators/wilson/clover_term.hpp>

#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(Splitting);

/// Those that divide the process grid, the trivial one, and one that in general does not divide it.
std::vector<Coordinate> splits_of(const Geometry& geometry) {
  const int ranks = world().size();
  std::vector<Coordinate> splits = possible_splits(geometry, ranks);
  EXPECT_EQ(splits.size(), ranks == 4 ? 2 : std::min(ranks - 1, 1));
  splits.push_back({1, 1, 1, 1});
  splits.push_back({ranks % 2 == 0 ? 2 : ranks, 1, 1, 1});
  return splits;
}

template <class T>
void expect_dealt_out(const SplitGrid& grid, const Geometry& geometry, const FieldShape& shape) {
  const auto full = random_field<T>(geometry, shape, 1);
  FieldShape part_shape = shape;
  part_shape.vectors = grid.share(shape.vectors);
  const auto part = random_field<T>(grid.geometry(), part_shape, 2);
  grid.split(part, full);

  // Random fields do not depend on the layout, so each vector can be drawn again where it arrives.
  const Field<T> expected(grid.geometry(), part_shape);
  for (int v = 0; v < part.vectors(); ++v) {
    const int source = grid.index() * part.vectors() + v;
    if (source < shape.vectors)
      fill_gaussian(expected.vector(v), {1, static_cast<std::uint32_t>(source)});
  }
  EXPECT_TRUE(copy_to_host(part) == copy_to_host(expected));

  const Field<T> back(geometry, shape);
  const Profile before = profile();
  grid.join(back, part);
  EXPECT_EQ(profile().allocations, before.allocations);
  if (geometry.halo_path() != HaloPath::staged) {
    EXPECT_EQ(profile().device_to_host.count, before.device_to_host.count);
  }
  EXPECT_TRUE(copy_to_host(back) == copy_to_host(full));
}

TEST_P(Splitting, DealsOutAnyNumberOfVectorsAndJoinsThem) {
  for (const Coordinate& split : splits_of(geometry)) {
    const SplitGrid grid(geometry, split);
    EXPECT_EQ(grid.count(), volume_of(split));
    expect_dealt_out<double>(grid, geometry, {8, 5, Parity::odd, 2});
    expect_dealt_out<float>(grid, geometry, {24, 1});
  }
}

TEST_P(Splitting, GivesEverySubGridTheLinksAndTheCloverTerm) {
  const GaugeField gauge = random_gauge(geometry, 2, {1});
  const auto clover = make_clover_term(gauge, 0.1, 1);
  for (const Coordinate& split : splits_of(geometry)) {
    const SplitGrid grid(geometry, split);
    const GaugeField copy = grid.replicate(gauge);
    EXPECT_TRUE(copy_to_host(copy.links()) ==
                copy_to_host(random_gauge(grid.geometry(), 2, {1}).links()));
    EXPECT_LT(relative_error(grid.replicate(clover.even()), make_clover_term(copy, 0.1, 1).even()),
              1e-16);
  }
}

TEST(Splits, ThatAreImpossibleAreRefused) {
  const Geometry geometry(world(), {2, 2, 2, 24});
  EXPECT_REFUSED(SplitGrid(geometry, {1, 1, 1, 5}), "rank(s) of the job");
  EXPECT_REFUSED(SplitGrid(geometry, {1, 0, 1, 1}), "from 1 to");
  if (world().size() == 3) {
    EXPECT_REFUSED(SplitGrid(geometry, {1, 1, 1, 2}), "does not divide");
  }
  const Field<double> full(geometry, spinor_shape(3, 2));
  EXPECT_REFUSED(SplitGrid(geometry, {1, 1, 1, 1}).split(full, full), "geometries");
}

}  // namespace
}  // namespace latko::test
