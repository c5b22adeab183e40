// Follows a path of links from a site, within two steps of it along each axis. Directions are
// numbered as in site_layout.hpp.
#pragma once

#include <latko/comms/site_access.hpp>

namespace latko::detail {

/// The links around a site of a field that needs no ghosts, as one on a padded block does not.
template <int N>
struct PeriodicLinks {
  using V = Lanes<double>;

  const SiteLayout& layout;
  const FieldAccess<double>& links;
  Site site;
  CellPosition position = layout.position(site.cell);

  LATKO_INLINE Displaced<V> at(const Coordinate& offset) const {
    return {layout, position, site.lane, offset};
  }
  LATKO_INLINE ColorMatrix<V, N> load(const Coordinate& offset, int mu) const {
    return at(offset).template load<ColorMatrix<V, N>>(links, mu);
  }
};

/// The links around the site of a site kernel.
template <int N>
struct ReadLinks {
  const SiteReader<site::ColorMatrix<N>>& u;
  SitePoint x;

  LATKO_INLINE site::ColorMatrix<N> load(const Coordinate& offset, int mu) const {
    SitePoint y = x;
    y.shift = offset;
    return u(y, mu);
  }
};

template <class Links>
struct PathWalker {
  Links links;
  Coordinate offset{};

  /// The link of the next step.
  LATKO_INLINE auto step(int direction) {
    const int mu = direction / 2;
    if (direction % 2 == 1) {
      offset += along(mu, -1);
      return adjoint(links.load(offset, mu));
    }
    const auto link = links.load(offset, mu);
    offset += along(mu, 1);
    return link;
  }

  /// The product along the next `length` steps, of which `direction(i)` gives each.
  template <class Directions>
  LATKO_INLINE auto walk(int length, const Directions& direction) {
    auto product = step(direction(0));
    LATKO_UNROLL_BY(1)
    for (int i = 1; i < length; ++i) product = product * step(direction(i));
    return product;
  }

  /// One of the four plaquettes that turn like +μ, +ν, −μ, −ν. Each starts a quarter turn later.
  LATKO_INLINE auto leaf(int mu, int nu, int number) {
    return walk(
        4, [&](int i) { return 2 * ((number + i) % 2 == 0 ? mu : nu) + (number + i) % 4 / 2; });
  }

  LATKO_INLINE auto here() const { return links.at(offset); }
  LATKO_INLINE void go_home() { offset = {}; }
};

}  // namespace latko::detail
