#include <latko/io/plaquette.hpp>

#include "support/gauge_transform.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(Plaquette);

TEST_P(Plaquette, IsOneOnTheUnitField) {
  for (const int colors : {2, 3}) {
    EXPECT_EQ(plaquette(GaugeField(geometry, colors)), 1);
    EXPECT_EQ(link_trace(GaugeField(geometry, colors)), 1);
  }
}

TEST_P(Plaquette, IsGaugeInvariantAndTheSameOnOneRank) {
  const GaugeTransform transform(geometry, 3);
  const double expected =
      plaquette(GaugeTransform(Geometry(alone(), geometry.size()), 3).original());
  EXPECT_GT(std::abs(expected), 1e-6);
  EXPECT_NEAR(plaquette(transform.original()), expected, 1e-15);
  EXPECT_NEAR(plaquette(transform.transformed()), expected, 1e-15);
}

}  // namespace
}  // namespace latko::test
