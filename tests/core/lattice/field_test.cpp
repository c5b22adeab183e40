#include <latko/core/profile.hpp>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(Fields);

TEST_P(Fields, SurviveTheTripToTheHostAndBack) {
  for (const int reals : {2, 6, 12, 18, 24}) {
    const FieldShape shape{reals, 2, Parity::all, 3};
    const auto values = tabulate(geometry, shape, [&](const Coordinate& x, int member, int i) {
      return Number(static_cast<double>(index_of(x, geometry.size())), 100 * member + i);
    });
    const Field<float> field(geometry, shape);
    copy_from_host(field, values);
    EXPECT_TRUE(copy_to_host(field) == values) << reals << " reals";
  }
}

TEST_P(Fields, GoFromSingleToDoubleAndBackUnchanged) {
  for (const int colors : {2, 3}) {
    const FieldShape shape = spinor_shape(colors, 3);
    const auto single = random_field<float>(geometry, shape, 1);
    const Field<double> wide(geometry, shape);
    const Field<float> back(geometry, shape);
    copy(wide, single);
    copy(back, wide);
    EXPECT_TRUE(copy_to_host(wide) == copy_to_host(single));
    EXPECT_TRUE(copy_to_host(back) == copy_to_host(single));
    EXPECT_GT(norm2(back)[2], 0);
  }
}

TEST_P(Fields, InHalfPrecisionKeepEachSiteToFifteenBits) {
  // Sites differ in size by up to 24 orders of magnitude, and every seventh is zero.
  const auto exact = make_field(geometry, spinor_shape(3), [&](const Coordinate& x, int, int i) {
    const auto site = index_of(x, geometry.size());
    return site % 7 == 0 ? 0.0
                         : std::polar(std::pow(10.0, site % 25 - 12), M_PI / 2 * i + 0.1 * (i % 3));
  });
  const Field<Half> half(geometry, exact.shape());
  const Field<double> back(geometry, exact.shape());
  copy(half, exact);
  copy(back, half);
  const auto expected = copy_to_host(exact);
  const auto actual = copy_to_host(back);
  int wrong = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (!(std::abs(actual[i] - expected[i]) <= 1.02 * 0x1p-16 * expected[i / 24 * 24])) ++wrong;
  }
  EXPECT_EQ(wrong, 0);
}

TEST_P(Fields, CheckerboardsAndSubsetsAreViews) {
  const FieldShape shape{24, 3, Parity::all, 2};
  const auto field = make_field(geometry, shape, [](const Coordinate&, int, int) { return 1.0; });
  const auto allocations = profile().allocations;
  set_zero(field.odd().vector(1));
  EXPECT_EQ(profile().allocations, allocations);
  EXPECT_TRUE(copy_to_host(field) ==
              tabulate(geometry, shape, [](const Coordinate& x, int member, int) {
                return (x[0] + x[1] + x[2] + x[3]) % 2 == 1 && member / 2 == 1 ? 0.0 : 1.0;
              }));
  EXPECT_TRUE(field.overlaps(field.odd().vector(2)));
  EXPECT_FALSE(field.even().overlaps(field.odd()));
  EXPECT_FALSE(field.subset(0, 2).overlaps(field.vector(2)));
}

TEST(Field, CopiesBetweenHostAndDeviceAreCounted) {
  const Field<double> field(Geometry(alone(), {4, 4, 4, 4}), spinor_shape(3));
  const Profile before = profile();
  copy_from_host(field, copy_to_host(field));
  EXPECT_EQ(profile().device_to_host.count, before.device_to_host.count + 1);
  EXPECT_EQ(profile().host_to_device.count, before.host_to_device.count + 1);
  EXPECT_EQ(profile().host_to_device.bytes, before.host_to_device.bytes + 256L * 24 * 8);
}

TEST(Field, GivesItsMemoryBack) {
  const Geometry geometry(alone(), {4, 4, 4, 4});
  const auto before = profile().device_bytes;
  {
    const Field<float> field(geometry, spinor_shape(3));
    EXPECT_EQ(profile().device_bytes, before + 256L * 24 * 4);
  }
  EXPECT_EQ(profile().device_bytes, before);
}

TEST(Field, MisuseIsRefused) {
  const Communicator rank = alone();
  const Geometry geometry(rank, {4, 4, 4, 4});
  const Field<double> field(geometry, spinor_shape(3, 2));
  EXPECT_REFUSED(field.subset(1, 2), "a set of 2 vectors");
  EXPECT_REFUSED(field.even().odd(), "one checkerboard");
  EXPECT_REFUSED(copy(field.even(), field.odd()), "on odd sites");
  EXPECT_REFUSED(copy(field, Field<double>(Geometry(rank, {4, 4, 4, 2}), field.shape())),
                 "geometries");
  EXPECT_REFUSED(norm2(Field<double>()), "empty field");
  EXPECT_REFUSED(Field<double>(geometry, spinor_shape(3, 0)), "0 vector(s)");
  EXPECT_REFUSED(copy_from_host(field, {1.0}), "array has 1");
  EXPECT_REFUSED(GaugeField(geometry, 7), "not SU(7)");
  EXPECT_NO_THROW(copy(field, Field<double>(Geometry(rank, {4, 4, 4, 4}), field.shape())));
}

}  // namespace
}  // namespace latko::test
