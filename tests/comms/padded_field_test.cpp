#include <latko/comms/padded_field.hpp>
#include <latko/core/profile.hpp>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(Padding);

/// Sites within the padding, corners included, that do not hold the formula's periodic extension.
int wrong_sites(const PaddedField& padded, const Geometry& geometry, const Formula& formula) {
  const Formula actual = as_formula(padded.field());
  const Coordinate box = geometry.local_size() + padded.padding() + padded.padding();
  int wrong = 0;
  for (std::int64_t index = 0; index < volume_of(box); ++index) {
    const Coordinate x = padded.field().geometry().origin() + coordinate_of(index, box);
    Coordinate wrapped = x;
    for (int mu = 0; mu < kDimensions; ++mu) wrapped = shifted(wrapped, mu, 0, geometry.size());
    if (actual(x, 0, 0) != formula(wrapped, 0, 0) || actual(x, 1, 2) != formula(wrapped, 1, 2))
      ++wrong;
  }
  return wrong;
}

TEST_P(Padding, IsThreeDeepWithCorners) {
  double offset = 1;
  const Formula formula = [&](const Coordinate& x, int member, int component) {
    return Number(offset + static_cast<double>(index_of(x, geometry.size())),
                  10 * member + component);
  };
  const FieldShape shape{6, 2};
  const auto source = make_field(geometry, shape, formula);
  const PaddedField padded(source, 3);
  for (int mu = 0; mu < kDimensions; ++mu)
    EXPECT_EQ(padded.padding()[mu], geometry.has_halo(mu) ? 3 : 0);
  EXPECT_EQ(wrong_sites(padded, geometry, formula), 0);

  offset = 0.5;
  copy_from_host(source, tabulate(geometry, shape, formula));
  const auto allocations = profile().allocations;
  padded.refresh();
  EXPECT_EQ(profile().allocations, allocations);
  EXPECT_EQ(wrong_sites(padded, geometry, formula), 0);
}

}  // namespace
}  // namespace latko::test
