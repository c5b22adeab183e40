#include <latko/operators/propagator.hpp>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(Propagator);

TEST_P(Propagator, PointSourcesSitWhereTheyAreTold) {
  const Coordinate position = geometry.size() + Coordinate{-1, -2, -1, -1};
  const auto sources = random_field(geometry, spinor_shape(3, 3), 1);
  set_point_sources(sources, position, 7);
  EXPECT_TRUE(copy_to_host(sources) ==
              tabulate(geometry, sources.shape(), [&](const Coordinate& x, int v, int component) {
                return x == position && component == 7 + v ? 1.0 : 0.0;
              }));
  EXPECT_REFUSED(set_point_sources(sources, geometry.size()), "outside the lattice");
  EXPECT_REFUSED(set_point_sources(sources, position, 10), "too few");
}

TEST_P(Propagator, ThePionSumsEachTimeSlice) {
  const Scalars pion =
      pion_correlator(make_field(geometry, spinor_shape(2, 3), [](const Coordinate& x, int, int) {
        return Number(x[kTime], 1);
      }));
  const int slices = geometry.size()[kTime];
  ASSERT_EQ(pion.size(), slices);
  for (int t = 0; t < slices; ++t)
    EXPECT_EQ(pion[t], geometry.volume() / slices * 8 * 3 * (t * t + 1));
}

}  // namespace
}  // namespace latko::test
