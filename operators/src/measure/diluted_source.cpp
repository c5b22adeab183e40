#include <latko/operators/measure/diluted_source.hpp>

#include <latko/comms/site_kernel.hpp>
#include <latko/operators/propagator.hpp>

namespace latko {
namespace {

void set_profile(const Field<double>& by_color, SourceKind kind, const Coordinate& position,
                 const RandomKey& key) {
  const Geometry& geometry = by_color.geometry();
  const Field<double> noise(geometry, {2, 1}, "noise");
  if (kind == SourceKind::z2) fill_z2_noise(noise, key);
  const double scale = std::sqrt(geometry.size()[kTime] / static_cast<double>(geometry.volume()));
  const SiteReader<site::Complex> eta(noise);
  const int colors = by_color.shape().reals / (2 * kSpins);
  const SiteWriter<site::Complex> out(by_color.in_slices_of(2));
  for_each_site(
      "source", {geometry, colors}, LATKO_SITE(x) {
        site::Complex value = broadcast<site::Real>(Complex<double>{1, 0});
        if (kind == SourceKind::z2) value = scale * eta(x, 0);
        for (int mu = kind == SourceKind::point ? 0 : kTime; mu < kDimensions; ++mu)
          value =
              (x.coordinate(mu) == 1.0 * position[mu] ? broadcast<site::Real>(1) : site::Real{}) *
              value;
        out(x, x.vector * colors + x.vector) = value;
      });
}

/// Source v has the colour vector of colour v % colors in its spin v / colors.
void fill_sources(const Field<double>& sources, const Field<double>& by_color, int first) {
  const int colors = by_color.shape().reals / (2 * kSpins);
  const int components = sources.shape().reals / 2;
  const SiteReader<site::Complex> profile(by_color.in_slices_of(2));
  const SiteWriter<site::Complex> out(sources.in_slices_of(2));
  for_each_site(
      "diluted source", sources, LATKO_SITE(x) {
        const int color = (first + x.vector) % colors;
        const int start = first + x.vector - color;
        for (int i = 0; i < components; ++i) {
          const bool is_in_spin = i >= start && i < start + colors;
          out(x, x.vector * components + i) =
              is_in_spin ? profile(x, color * colors + i - start) : site::Complex{};
        }
      });
}

}  // namespace

DilutedSource::DilutedSource(const Geometry& geometry, const FieldShape& quark_shape,
                             SourceKind kind, const Coordinate& position, const RandomKey& key)
    : quark_reals_(quark_shape.reals) {
  check_position(kind == SourceKind::point ? position : Coordinate{0, 0, 0, position[kTime]},
                 geometry.size());
  const int colors = is_staggered() ? count() : count() / kSpins;
  by_color_ =
      Field<double>(geometry, spinor_shape(colors, (colors + kSpins - 1) / kSpins), "source");
  set_profile(by_color_, kind, position, key);
}

void DilutedSource::fill(const Field<double>& sources, int first) const {
  detail::require_shape("a source", sources, by_color_.geometry(),
                        {quark_reals_, sources.vectors()});
  detail::require(first >= 0 && sources.vectors() <= count() - first,
                  "a site has {} components, too few for {} sources from component {}", count(),
                  sources.vectors(), first);
  fill_sources(sources, by_color_, first);
}

}  // namespace latko
