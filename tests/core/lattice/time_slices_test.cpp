#include <latko/core/lattice/time_slices.hpp>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(TimeSlices);

TEST_P(TimeSlices, HaveTheirNormsAtAnySizeAndCanBeCleared) {
  const int times = geometry.size()[kTime];
  const auto size_at = [](int t, int v) { return (1 + t + v) * std::pow(1e200, t % 3 - 1); };
  const Field<double> x = make_field(
      geometry, {6, 2, Parity::all, 3}, [&](const Coordinate& site, int member, int component) {
        return std::polar(size_at(site[kTime], member / 3), 1.0 * component + site[0]);
      });
  set_time_slices_zero(x.vector(1), 1, 2);
  const std::vector<Scalars> norms = time_slice_norms(x);
  const double root = std::sqrt(9.0 * static_cast<double>(geometry.volume()) / times);
  for (int v = 0; v < 2; ++v) {
    for (int t = 0; t < times; ++t)
      EXPECT_NEAR(norms[v][t] / size_at(t, v), v == 1 && t == 1 ? 0 : root, 1e-13 * root);
  }
  EXPECT_REFUSED(time_slice_norms(x.odd()), "on all sites");
}

}  // namespace
}  // namespace latko::test
