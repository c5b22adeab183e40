#include <latko/operators/measure/diluted_source.hpp>

#include <latko/comms/site_kernel.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/operators/propagator.hpp>

namespace latko {
namespace {

template <int N>
void set_profile(const Field<double>& by_color, SourceKind kind, const Coordinate& position,
                 const RandomKey& key) {
  const Geometry& geometry = by_color.geometry();
  const Field<double> noise(geometry, {2, 1}, "noise");
  if (kind == SourceKind::z2) fill_z2_noise(noise, key);
  const double scale = std::sqrt(geometry.size()[kTime] / static_cast<double>(geometry.volume()));
  const SiteReader<site::Complex> eta(noise);
  const SiteWriter<site::Spinor<N>> out(by_color);
  for_each_site(
      "source", by_color, LATKO_SITE(x) {
        site::Complex value = broadcast<site::Real>(Complex<double>{1, 0});
        if (kind == SourceKind::z2) value = scale * eta(x, 0);
        for (int mu = kind == SourceKind::point ? 0 : kTime; mu < kDimensions; ++mu)
          value =
              (x.coordinate(mu) == 1.0 * position[mu] ? broadcast<site::Real>(1) : site::Real{}) *
              value;
        site::Spinor<N> psi{};
        for (int color = 0; color < N; ++color) {
          if (color / kSpins == x.vector) psi[color % kSpins][color] = value;
        }
        out(x) = psi;
      });
}

template <int N>
void fill_spinors(const Field<double>& sources, const Field<double>& by_color, int first) {
  const SiteReader<site::Spinor<N>> profile(by_color);
  const SiteWriter<site::Spinor<N>> out(sources);
  for_each_site(
      "diluted source", sources, LATKO_SITE(x) {
        const int color = (first + x.vector) % N;
        site::Spinor<N> psi{};
        psi[(first + x.vector) / N] = profile(x, color / kSpins)[color % kSpins];
        out(x) = psi;
      });
}

void fill_staggered(const Field<double>& sources, const Field<double>& by_color, int first) {
  const SiteReader<site::Spinor<3>> profile(by_color);
  const SiteWriter<site::ColorVector<3>> out(sources);
  for_each_site(
      "diluted source", sources, LATKO_SITE(x) { out(x) = profile(x, 0)[first + x.vector]; });
}

}  // namespace

DilutedSource::DilutedSource(const Geometry& geometry, const FieldShape& quark_shape,
                             SourceKind kind, const Coordinate& position, const RandomKey& key)
    : quark_reals_(quark_shape.reals) {
  check_position(kind == SourceKind::point ? position : Coordinate{0, 0, 0, position[kTime]},
                 geometry.size());
  const int colors = is_staggered() ? count() : count() / kSpins;
  detail::with_colors<detail::FermionKinds>(colors, [&](auto n) {
    by_color_ = Field<double>(geometry, spinor_shape(n, (n + kSpins - 1) / kSpins), "source");
    set_profile<n>(by_color_, kind, position, key);
  });
}

void DilutedSource::fill(const Field<double>& sources, int first) const {
  detail::require_shape("a source", sources, by_color_.geometry(),
                        {quark_reals_, sources.vectors()});
  detail::require(first >= 0 && sources.vectors() <= count() - first,
                  "a site has {} components, too few for {} sources from component {}", count(),
                  sources.vectors(), first);
  if (is_staggered()) return fill_staggered(sources, by_color_, first);
  detail::with_colors<detail::FermionKinds>(
      count() / kSpins, [&](auto n) { fill_spinors<n>(sources, by_color_, first); });
}

}  // namespace latko
