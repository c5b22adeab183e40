#include <latko/core/vector_ops.hpp>
#include <latko/operators/wilson/clover_term.hpp>
#include <latko/perf/detail/plain_operators.hpp>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

using detail::relative_error;

LATKO_TEST_ON_LATTICES(CloverTerm);

TEST_P(CloverTerm, HasItsInverseEvenWhenIndefinite) {
  const GaugeField gauge = random_gauge(geometry, 3, {1});
  for (const double mass : {0.0, -3.7}) {
    const auto clover = make_clover_term(gauge, mass, 1.5);
    const auto psi = random_field(geometry, spinor_shape(3, 2), 2);
    const Field<double> image(geometry, psi.shape());
    apply_clover_term(image, clover, psi);
    EXPECT_GT(relative_error(image, psi), 0.1);
    apply_clover_term(image, invert_clover_term(clover), image);
    EXPECT_LT(relative_error(image, psi), mass == 0 ? 1e-15 : 1e-9);
  }
}

TEST_P(CloverTerm, IsTheSameInLowerPrecisions) {
  const auto clover = make_clover_term(random_gauge(geometry, 3, {1}), 0.1, 1.5);
  const auto psi = random_field(geometry, spinor_shape(3, 2), 2);
  const Field<double> expected(geometry, psi.shape());
  apply_clover_term(expected, clover, psi);
  const auto error_of = [&](const auto& image) {
    apply_clover_term(image, copy_of<float>(clover), image);
    return relative_error(image, expected);
  };
  EXPECT_LT(error_of(copy_of<float>(psi)), 3 * detail::epsilon_of(kPrecisionOf<float>));
  EXPECT_LT(error_of(copy_of<Half>(psi)), 3 * detail::epsilon_of(kPrecisionOf<Half>));
}

TEST(Clover, ThatIsSingularIsRefused) {
  const GaugeField unit(Geometry(alone(), {2, 2, 2, 2}), 3);
  EXPECT_REFUSED(invert_clover_term(make_clover_term(unit, -4, 1)), "cannot be inverted");
  EXPECT_REFUSED(make_clover_term(unit, 0, NAN), "finite");
}

}  // namespace
}  // namespace latko::test
