// Follows a path of links from a site, within two steps of it along each axis. Directions are
// numbered as in site_layout.hpp.
#pragma once

#include <latko/core/detail/lattice/displacement.hpp>
#include <latko/core/detail/lattice/site_range.hpp>

namespace latko::detail {

template <int N>
class PathWalker {
 public:
  using V = Lanes<double>;
  using Link = ColorMatrix<V, N>;

  LATKO_INLINE PathWalker(const SiteLayout& layout, const FieldAccess<double>& links,
                          const Site& site)
      : layout_(layout), links_(links), position_(layout.position(site.cell)), lane_(site.lane) {}

  /// The link of the next step.
  LATKO_INLINE Link step(int direction) {
    const int mu = direction / 2;
    if (direction % 2 == 1) {
      offset_ = offset_ + along(mu, -1);
      return adjoint(here().template load<Link>(links_, mu));
    }
    const Link link = here().template load<Link>(links_, mu);
    offset_ = offset_ + along(mu, 1);
    return link;
  }

  /// The product along the next `length` steps, of which `direction(i)` gives each.
  template <class Directions>
  LATKO_INLINE Link walk(int length, const Directions& direction) {
    Link product = step(direction(0));
    LATKO_UNROLL_BY(1)
    for (int i = 1; i < length; ++i) product = product * step(direction(i));
    return product;
  }

  /// One of the four plaquettes that turn like +μ, +ν, −μ, −ν. Each starts a quarter turn later.
  LATKO_INLINE Link leaf(int mu, int nu, int number) {
    return walk(
        4, [&](int i) { return 2 * ((number + i) % 2 == 0 ? mu : nu) + (number + i) % 4 / 2; });
  }

  LATKO_INLINE Displaced<V> here() const { return {layout_, position_, lane_, offset_}; }
  LATKO_INLINE void go_home() { offset_ = {}; }

 private:
  const SiteLayout& layout_;
  const FieldAccess<double>& links_;
  CellPosition position_;
  int lane_;
  Coordinate offset_{};
};

}  // namespace latko::detail
