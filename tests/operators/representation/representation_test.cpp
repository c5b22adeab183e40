#include <Eigen/Dense>

#include <latko/operators/action.hpp>
#include <latko/operators/detail/gauge/representation_map.hpp>
#include <latko/operators/gauge/characters.hpp>
#include <latko/operators/gauge/momenta.hpp>
#include <latko/operators/hop/hop_derivative.hpp>
#include <latko/operators/stout.hpp>
#include <latko/operators/wilson/clover_derivative.hpp>

#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

using LinkMatrix = Eigen::Matrix<Number, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr Representation kTwoIndices[] = {Representation::adjoint, Representation::symmetric,
                                          Representation::antisymmetric};

/// Link mu of the first site.
LinkMatrix first_link(const Field<double>& links, int mu) {
  const auto n = static_cast<int>(std::lround(std::sqrt(links.shape().reals / 2)));
  const Formula entry = as_formula(links);
  LinkMatrix u(n, n);
  for (int i = 0; i < n * n; ++i) u(i / n, i % n) = entry({}, mu, i);
  return u;
}

LinkMatrix represented(const LinkMatrix& u, Group group, Representation rep) {
  const Geometry geometry(alone(), {2, 2, 2, 2});
  const int n = dimension_of(rep, group);
  const Field<double> out(geometry, link_shape(n));
  const detail::RepresentationMap map(geometry.communicator(), group, rep, {n, n, false});
  const Field<double> in =
      make_field(geometry, link_shape(group.colors()),
                 [&](const Coordinate&, int, int i) { return u(i / u.rows(), i % u.rows()); });
  map.forward(out, in);
  return first_link(out, 0);
}

TEST(Representations, HaveTheDimensionsOfTheirGroups) {
  for (const auto& [name, expected] : std::map<std::string, std::vector<int>>{
           {"su2", {3, 3, 1}}, {"su3", {8, 6, 3}}, {"su4", {15, 10, 6}}, {"sp4", {10, 10, 5}}}) {
    for (int i = 0; i < 3; ++i)
      EXPECT_EQ(dimension_of(kTwoIndices[i], Group::named(name)), expected[i]) << name;
  }
}

TEST(Representations, KeepProductsAndAreUnitaryAndRealWhereTheySaySo) {
  for (const Group group : built_groups()) {
    const Field<double> links = random_gauge(Geometry(alone(), {2, 2, 2, 2}), group, {1}).links();
    const LinkMatrix u = first_link(links, 0);
    const LinkMatrix w = first_link(links, 1);
    for (const Representation rep : kTwoIndices) {
      SCOPED_TRACE(group.word() + ' ' + name_in(representation_names(), rep));
      const LinkMatrix r = represented(u, group, rep);
      EXPECT_LT((r * represented(w, group, rep) - represented(u * w, group, rep)).norm(), 1e-14);
      EXPECT_LT((r * r.adjoint() - LinkMatrix::Identity(r.rows(), r.rows())).norm(), 1e-14);
      EXPECT_EQ(r.imag().norm() < 1e-14, is_real(rep, group));
    }
  }
}

// exp(i α σ₃) takes σ₁ to cos 2α σ₁ − sin 2α σ₂.
TEST(Representations, HaveThePauliMatricesFirstInTheAdjoint) {
  for (const int n : {2, 3, 4}) {
    LinkMatrix u = LinkMatrix::Identity(n, n);
    u(0, 0) = std::polar(1.0, 0.3);
    u(1, 1) = std::polar(1.0, -0.3);
    const LinkMatrix r = represented(u, n, Representation::adjoint);
    EXPECT_NEAR(r(1, 0).real(), -std::sin(0.6), 1e-15);
    EXPECT_NEAR(r(2, 2).real(), 1, 1e-15);
  }
}

// Over the Haar measure, only a trivial representation has a character that does not vanish.
TEST(Representations, AverageToZeroOnRandomLinks) {
  const Geometry geometry = Lattice{"", {8, 6, 4, 4}, {}, HaloPath::automatic, 3}.geometry();
  for (const Group group : built_groups()) {
    const GaugeField gauge = random_gauge(geometry, group, {1});
    EXPECT_LT(distance_from_group(gauge), 1e-13);
    for (const Representation rep : kTwoIndices) {
      const int dimension = dimension_of(rep, group);
      EXPECT_NEAR(dimension * mean_characters(gauge, rep).link_trace, dimension == 1 ? 1 : 0,
                  4 / std::sqrt(4.0 * static_cast<double>(geometry.volume())));
    }
  }
}

TEST(Sp4, HoldsItsLinksThroughMomentaSmearingAndFlow) {
  const Geometry geometry = Lattice{"", {4, 2, 6, 4}, {}, HaloPath::automatic, 3}.geometry();
  const GaugeField gauge = random_gauge(geometry, Group::named("sp4"), {1});
  const Field<double> momenta(geometry, gauge.links().shape());
  draw_momenta(momenta, {2});
  move_links(gauge, momenta, 1.5);
  stout_smear(gauge, {3, 0.12});
  wilson_flow(gauge, 2, 0.05);
  EXPECT_LT(distance_from_group(gauge), 1e-12);
  EXPECT_GT(distance_from_group(random_gauge(geometry, 4, {1}).taken_as(Group::named("sp4"))), 1);

  LinkMatrix omega = LinkMatrix::Zero(4, 4);
  omega(0, 2) = omega(1, 3) = 1;
  omega(2, 0) = omega(3, 1) = -1;
  const LinkMatrix u =
      first_link(random_gauge(Geometry(alone(), {2, 2, 2, 2}), gauge.group(), {1}).links(), 0);
  EXPECT_LT((u * omega * u.transpose() - omega).norm(), 1e-14);
}

LATKO_TEST_ON_LATTICES(LinksInBlocks);

TEST_P(LinksInBlocks, GiveTheOperatorOfItsFormula) {
  if (geometry.local_volume() > 400) GTEST_SKIP() << "too slow for what it adds";
  const TimeBoundary boundary =
      geometry.size()[kTime] >= 4 ? TimeBoundary::open : TimeBoundary::periodic;
  for (const Group group : built_groups()) {
    for (const auto& [name, rep] : representation_names()) {
      SCOPED_TRACE(group.word() + ' ' + name);
      const HopOptions hop{kTwisted, Recon::automatic, rep};
      expect_consistent<Wilson>(random_gauge(geometry, group, {1}),
                                WilsonParameters{0.1, 0, hop, 0.3}, 2);
      if (geometry.local_volume() > 256 && dimension_of(rep, group) > 6) continue;
      expect_consistent<Wilson>(random_gauge(geometry, {group, boundary}, {1}),
                                WilsonParameters{0.1, 1.2, hop, -0.3}, 1);
    }
  }
}

TEST(CollectedDerivatives, LeaveNothingInTheNextForceOnceDiscarded) {
  const Geometry geometry(alone(), {2, 2, 2, 4});
  const GaugeField gauge = random_gauge(geometry, 2, {1});
  const Field<double> x(geometry, spinor_shape(3));
  fill_gaussian(x, {2});
  WilsonHopDerivative hop(geometry, {kAntiperiodicTime, Recon::automatic, Representation::adjoint});
  CloverDerivative clover(geometry, 2, 1, Representation::adjoint);
  const auto force = [&](bool follows_a_failure) {
    const Field<double> derivative(geometry, link_shape(2));
    const ForceTarget target = ForceTarget::add_to(derivative);
    if (follows_a_failure) {
      hop.collect(target, gauge, 1, x, x);
      clover.add_product(1, x, x);
      hop.discard();
      clover.discard();
    }
    hop.add(target, gauge, x, x);
    clover.add_product(1, x, x);
    clover.flush(target, gauge);
    return copy_to_host(derivative);
  };
  const auto expected = force(false);
  EXPECT_NE(expected, std::vector<double>(expected.size()));
  EXPECT_EQ(force(true), expected);
}

}  // namespace
}  // namespace latko::test
