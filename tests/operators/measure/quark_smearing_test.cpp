#include <latko/operators/measure/quark_smearing.hpp>

#include <latko/core/lattice/time_slices.hpp>
#include <latko/operators/measure/diluted_source.hpp>
#include <latko/operators/wilson.hpp>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

double distance_between(const Field<double>& a, const Field<double>& b) {
  const Field<double> difference = copy_of<double>(a);
  axpby(difference, -1, b, 1);
  return std::sqrt(inner_product(difference, difference).real() / inner_product(b, b).real());
}

LATKO_TEST_ON_LATTICES(QuarkSources);

// Within one time slice, Δ = −(D + D†) for the Wilson operator of mass −1.
TEST_P(QuarkSources, SmearingHasTheLinksAndPhasesOfTheWilsonOperator) {
  const int colors = geometry.size()[0] > 4 ? 2 : 3;
  const GaugeField gauge = random_gauge(geometry, colors, {1});
  for (const Representation rep : {Representation::fundamental, Representation::adjoint}) {
    const HopOptions hop{{-1.0, std::polar(1.0, 0.7), 1.0, -1.0}, Recon::automatic, rep};
    Wilson dirac(gauge, {-1, 0, hop});
    const auto expected = random_field(geometry, dirac.shape(2), 2);
    const int times = geometry.size()[kTime];
    set_time_slices_zero(expected, 1, times);
    const Field<double> smeared = copy_of<double>(expected);
    QuarkSmearing(gauge, hop).apply(smeared, {1.2, 3});

    const Field<double> forward(geometry, expected.shape());
    const Field<double> backward(geometry, expected.shape());
    for (int step = 0; step < 3; ++step) {
      dirac.apply(forward, expected, Dagger::no);
      dirac.apply(backward, expected, Dagger::yes);
      axpby(forward, 1, backward, 1);
      axpby(expected, -1.2 * 1.2 / (4 * 3), forward, 1);
      set_time_slices_zero(expected, 1, times);
    }
    EXPECT_LT(distance_between(smeared, expected), 1e-14);
  }
}

TEST_P(QuarkSources, ASmearedSourceIsItsSmearedVectors) {
  const QuarkSmearing smearing(random_gauge(geometry, 3, {3}), {}, {1, 0.1});
  const DilutedSource source(geometry, spinor_shape(3), SourceKind::z2, {0, 0, 0, 1}, {4});
  const Field<double> late(geometry, spinor_shape(3, 2));
  source.fill(late, 5);
  smearing.apply(late, {1, 2});
  source.smear(smearing, {1, 2});
  const Field<double> early(geometry, late.shape());
  source.fill(early, 5);
  EXPECT_LT(distance_between(early, late), 1e-14);
  EXPECT_REFUSED(smearing.apply(late, {2, 5}), "at least 6 steps");
  EXPECT_REFUSED(source.fill(late, 11), "too few");
}

TEST_P(QuarkSources, Z2NoiseIsTheSameForEverySpinAndColourAndOnAnyRanks) {
  const Geometry whole(alone(), geometry.size());
  const Field<double> first(whole, staggered_shape());
  DilutedSource(whole, first.shape(), SourceKind::z2, {0, 0, 0, 1}, {5}).fill(first);
  const Formula eta = as_formula(first);
  const Field<double> sources(geometry, spinor_shape(2, 8));
  DilutedSource(geometry, sources.shape(), SourceKind::z2, {1, 1, 1, 1}, {5}).fill(sources);
  EXPECT_TRUE(copy_to_host(sources) ==
              tabulate(geometry, sources.shape(), [&](const Coordinate& x, int v, int component) {
                return v == component ? eta(x, 0, 0) : 0.0;
              }));
  const Scalars norms = time_slice_norm2(sources);
  for (std::size_t t = 0; t < norms.size(); ++t) EXPECT_NEAR(norms[t], t == 1 ? 8 : 0, 1e-12);
}

}  // namespace
}  // namespace latko::test
