// What helps to tune HMC: force sizes, Hasenbusch factors and the check of reversibility.

#include <latko/operators/gauge/momenta.hpp>

#include "hmc/terms.hpp"
#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(LargestLinkNorm);

TEST_P(LargestLinkNorm, FindsOneLinkOnAnyRank) {
  const Coordinate last = geometry.size() + Coordinate{-1, -1, -1, -1};
  for (const int colors : {2, 3}) {
    const auto with_peak = [&](const Coordinate& place, double height) {
      return largest_link_norm(
          make_field(geometry, link_shape(colors), [&](const Coordinate& x, int mu, int entry) {
            return Number(0, entry != 1 ? 0 : (x == place && mu == 2 ? height : 1));
          }));
    };
    EXPECT_EQ(with_peak(last, -7), 7);
    EXPECT_EQ(with_peak({1, 0, 0, 0}, 3), 3);
    EXPECT_EQ(with_peak(last, NAN), HUGE_VAL);
  }
}

}  // namespace
}  // namespace latko::test
