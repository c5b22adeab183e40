#include <latko/operators/gauge/momenta.hpp>

#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "exponential.hpp"

namespace latko {
namespace {

using detail::Work;
using V = Lanes<double>;

template <int N>
struct ProjectToAlgebra {
  detail::FieldAccess<double> momenta;

  LATKO_INLINE void operator()(const Work& work) const {
    momenta.store(work.site, work.member,
                  traceless_antihermitian(momenta.load<ColorMatrix<V, N>>(work.site, work.member)));
  }
};

template <int N>
struct MoveLinks {
  using Link = ColorMatrix<V, N>;
  detail::FieldAccess<double> links;
  detail::FieldAccess<double> momenta;
  double step;

  LATKO_INLINE void operator()(const Work& work) const {
    const Link x = step * momenta.load<Link>(work.site, work.member);
    const Link u = links.load<Link>(work.site, work.member);
    links.store(work.site, work.member, detail::exponential(x) * u);
  }
};

}  // namespace

void draw_momenta(const Field<double>& momenta, const RandomKey& key) {
  const int colors = detail::colors_of(momenta);
  detail::require_shape("drawing momenta", momenta, momenta.geometry(), link_shape(colors));
  // H is half the squared norm, and a projection keeps a Gaussian isotropic.
  fill_gaussian(momenta, key);
  detail::with_colors(colors, [&](auto n) {
    detail::for_each_site<V>({"momenta", momenta.local_reals(), 2 * momenta.local_bytes()},
                             momenta.sites(), ProjectToAlgebra<n>{momenta.access()});
  });
}

double kinetic_energy(const Field<double>& momenta) {
  return 0.5 * mean_link_norm(momenta) *
         static_cast<double>(momenta.geometry().volume() * kDimensions *
                             detail::colors_of(momenta));
}

void move_links(const GaugeField& gauge, const Field<double>& momenta, double step) {
  const Field<double>& links = gauge.links();
  detail::require_shape("moving links", momenta, gauge.geometry(), links.shape());
  detail::with_colors(gauge.colors(), [&](auto n) {
    detail::for_each_site<V>({"move links", 40 * links.local_reals(), 3 * links.local_bytes()},
                             links.sites(), MoveLinks<n>{links.access(), momenta.access(), step});
  });
}

}  // namespace latko
