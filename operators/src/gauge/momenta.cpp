#include <latko/operators/gauge/momenta.hpp>

#include <latko/core/detail/device/transfer.hpp>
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
  detail::GroupChoice group;

  LATKO_INLINE void operator()(const Work& work) const {
    Link x = step * momenta.load<Link>(work.site, work.member);
    if constexpr (N > 3) x = group.to_algebra(x);  // no smaller group is a subgroup
    const Link u = links.load<Link>(work.site, work.member);
    links.store(work.site, work.member, detail::exponential(x) * u);
  }
};

struct ClearMaximum {
  double* maximum;

  LATKO_INLINE void operator()(int /*item*/) const { *maximum = 0; }
};

template <int N>
struct RaiseToLinkNorm {
  detail::FieldAccess<double> links;
  double* maximum;  // of tr(X† X)

  LATKO_INLINE void operator()(const Work& work) const {
    const auto x = links.load<ColorMatrix<V, N>>(work.site, work.member);
    const V norms = real_dot(x, x);
    for (int lane = 0; lane < kWidthOf<V>; ++lane) {
      const double norm = lane_of(norms, lane) >= 0 ? lane_of(norms, lane) : HUGE_VAL;
      // The maximum only rises, so a stale value costs no more than a needless atomic.
      if (norm > *static_cast<const volatile double*>(maximum))
        Kokkos::atomic_fetch_max(maximum, norm);
    }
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

double largest_link_norm(const Field<double>& links) {
  const int colors = detail::colors_of(links);
  const Geometry& geometry = links.geometry();
  detail::require_shape("a maximum over links", links, geometry, link_shape(colors));
  // It borrows an entry of the table of sums, so that it allocates nothing.
  double* maximum = geometry.reduction().begin(1, 1, 1).data;
  launch({"clear maximum", 0, sizeof(double)}, 1, ClearMaximum{maximum});
  detail::with_colors(colors, [&](auto n) {
    detail::for_each_site<V>({"largest link norm", 2 * links.local_reals(), links.local_bytes()},
                             links.sites(), RaiseToLinkNorm<n>{links.access(), maximum});
  });
  double local = 0;
  detail::copy_bytes(detail::Route::device_to_host, &local, maximum, sizeof local);
  return std::sqrt(geometry.communicator().max(local));
}

void move_links(const GaugeField& gauge, const Field<double>& momenta, double step) {
  const Field<double>& links = gauge.links();
  detail::require_shape("moving links", momenta, gauge.geometry(), links.shape());
  detail::with_colors(gauge.colors(), [&](auto n) {
    detail::for_each_site<V>(
        {"move links", 40 * links.local_reals(), 3 * links.local_bytes()}, links.sites(),
        MoveLinks<n>{links.access(), momenta.access(), step, detail::GroupChoice(gauge.group())});
  });
}

}  // namespace latko
