#include <latko/core/profile.hpp>
#include <latko/io/plaquette.hpp>
#include <latko/operators/hisq_links.hpp>
#include <latko/perf/detail/plain_staggered.hpp>

#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(Smearing);

StaggeredLinks empty_links(const Geometry& geometry) {
  return {{geometry, link_shape(3)}, {geometry, link_shape(3)}};
}

Field<double> multiple_of_identity(const Geometry& geometry, double factor) {
  return make_field(geometry, link_shape(3), [&](const Coordinate& /*x*/, int /*mu*/, int entry) {
    return entry % 4 == 0 ? factor : 0.0;
  });
}

TEST_P(Smearing, TheNestedFormEqualsTheSumOverPaths) {
  constexpr PathCoefficients kUnrelated{0.3, -0.7, 0.11, 0.05, 0.13, 0.9};
  const Field<double> links = random_gauge(geometry, 3, {1}).links();
  const StaggeredLinks nested = empty_links(geometry);
  LinkSmearing(geometry).apply(nested.one_hop, nested.three_hop, links, kUnrelated);
  const StaggeredLinks plain{copy_of<double>(nested.one_hop), copy_of<double>(nested.three_hop)};
  detail::plain_smearing(plain, links, kUnrelated, geometry.local_volume() > 500 ? 11 : 1);
  EXPECT_LT(relative_error(nested.one_hop, plain.one_hop), 3e-15);
  EXPECT_LT(relative_error(nested.three_hop, plain.three_hop), 1e-15);
}

TEST_P(Smearing, IsGaugeCovariant) {
  const GaugeTransform g(geometry, 3);
  const HisqLinks original(g.original(), -0.1);
  HisqLinks transformed(GaugeField(geometry, 3), -0.1);
  transformed.update(g.transformed());
  EXPECT_LT(relative_error(transformed.level1(), g.links(original.level1(), 1)), 3e-15);
  // The projection magnifies rounding by the condition of the links.
  EXPECT_LT(relative_error(transformed.fat(), g.links(original.fat(), 1)), 1e-13);
  EXPECT_LT(relative_error(transformed.long_links(), g.links(original.long_links(), 3)), 1e-13);
  EXPECT_NEAR(plaquette(transformed.long_links(), 3), plaquette(original.long_links(), 3), 1e-19);
}

TEST_P(Smearing, LeavesTheFreeFieldFree) {
  constexpr double kEpsilon = -0.3;
  const HisqLinks links(GaugeField(geometry, 3), kEpsilon);
  EXPECT_LT(relative_error(links.level1(), multiple_of_identity(geometry, 1)), 1e-15);
  EXPECT_LT(relative_error(links.unitarized(), multiple_of_identity(geometry, 1)), 1e-15);
  EXPECT_LT(relative_error(links.fat(), multiple_of_identity(geometry, (9 + kEpsilon) / 8)), 1e-15);
  EXPECT_LT(
      relative_error(links.long_links(), multiple_of_identity(geometry, -(1 + kEpsilon) / 24)),
      1e-15);
  EXPECT_EQ(links.svd_fallbacks(), 0);
}

TEST_P(Smearing, AllocatesNothingOnceMade) {
  const GaugeField gauge = random_gauge(geometry, 3, {1});
  HisqLinks links(gauge);
  const std::int64_t before = profile().allocations;
  links.update(gauge);
  EXPECT_EQ(profile().allocations, before);
}

TEST(SmearingArguments, AreChecked) {
  const Geometry geometry(alone(), {2, 2, 2, 2});
  const GaugeField gauge(geometry, 3);
  const StaggeredLinks out = empty_links(geometry);
  LinkSmearing smearing(geometry);
  EXPECT_REFUSED(smearing.apply(out.one_hop, {}, out.one_hop, kFat7), "separate");
  EXPECT_REFUSED(smearing.apply(out.one_hop, {}, gauge.links(), {1, 1, 1, 0, 1}), "Lepage");
  EXPECT_REFUSED(HisqLinks(gauge, NAN), "finite");
  axpby(gauge.links(), NAN, out.one_hop, 1);
  EXPECT_REFUSED(HisqLinks(gauge, 0), "not finite");
}

}  // namespace
}  // namespace latko::test
