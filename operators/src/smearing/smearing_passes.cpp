#include "smearing_passes.hpp"

namespace latko::detail {
namespace {

LinkRef link(int mu) { return {0, mu}; }
LinkRef previous(int mu, int nu) { return {1, plane_member(mu, nu)}; }

/// The direction that is none of three others.
int remaining(int mu, int nu, int rho) { return 0 + 1 + 2 + 3 - mu - nu - rho; }

}  // namespace

StaplePass plaquette_pass(int axes) {
  StaplePass pass("staples");
  for (int mu = 0; mu < axes; ++mu) {
    pass.begin(mu);
    for (int nu = 0; nu < axes; ++nu) {
      if (nu != mu) pass.add_staples(1, nu, link(nu), link(mu), link(nu));
    }
  }
  return pass;
}

StaplePass inner_pass(const PathCoefficients& c) {
  StaplePass pass("fat inner");
  for_each_plane([&](int mu, int sigma) {
    pass.begin(mu);
    pass.add_link(c.five_link, link(mu));
    pass.add_staples(c.seven_link, sigma, link(sigma), link(mu), link(sigma));
  });
  return pass;
}

StaplePass middle_pass(const PathCoefficients& c) {
  StaplePass pass("fat middle");
  const double lepage = c.lepage == 0 ? 0 : c.lepage / c.seven_link;
  for_each_plane([&](int mu, int nu) {
    pass.begin(mu);
    pass.add_link(c.three_link - lepage * c.five_link, link(mu));
    pass.add_link(lepage, previous(mu, nu));
    for (int rho = 0; rho < kDimensions; ++rho) {
      if (rho == mu || rho == nu) continue;
      pass.add_staples(1, rho, link(rho), previous(mu, remaining(mu, nu, rho)), link(rho));
    }
  });
  return pass;
}

StaplePass outer_pass(const PathCoefficients& c) {
  StaplePass pass("fat outer");
  for (int mu = 0; mu < kDimensions; ++mu) {
    pass.begin(mu);
    pass.add_link(c.one_link - 6 * c.lepage, link(mu));
    for (int nu = 0; nu < kDimensions; ++nu) {
      if (nu != mu) pass.add_staples(1, nu, link(nu), previous(mu, nu), link(nu));
    }
  }
  return pass;
}

}  // namespace latko::detail
