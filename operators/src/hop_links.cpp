#include "hop_links.hpp"

#include <latko/comms/padded_field.hpp>
#include <latko/core/detail/site_loop.hpp>

namespace latko::detail {
namespace {

/// The phase of a step that leaves this rank's block: 1 unless it also leaves the lattice.
std::complex<double> phase_leaving(const Geometry& geometry, const BoundaryPhases& boundary,
                                   int direction) {
  const int mu = direction / 2;
  if (direction % 2 == 1) return geometry.origin()[mu] == 0 ? std::conj(boundary[mu]) : 1.0;
  const bool is_last = geometry.origin()[mu] + geometry.local_size()[mu] == geometry.size()[mu];
  return is_last ? boundary[mu] : 1.0;
}

template <class T, int N>
struct GatherLinks {
  FieldAccess<T> out;
  FieldAccess<double> padded;
  SiteLayout layout;
  SiteLayout padded_layout;
  Coordinate margin;
  Array<Complex<double>, kDirections> phases;

  LATKO_INLINE void operator()(const Work& work) const {
    const int mu = work.member / 2;
    const bool forward = work.member % 2 == 0;
    const Coordinate x = layout.coordinate(work.site);
    const Coordinate from = shifted(x + margin, mu, forward ? 0 : -1, padded_layout.extent);
    auto u = padded.load<ColorMatrix<double, N>>(padded_layout.site_at(from), mu);
    if (!forward) u = adjoint(u);
    bool leaves = false;
    LATKO_UNROLL
    for (int nu = 0; nu < kDimensions; ++nu) {
      leaves |= nu == mu && x[nu] == (forward ? layout.extent[nu] - 1 : 0);
    }
    if (leaves) u = phases[work.member] * u;
    if (out.reals == kRealsOf<decltype(u)>) {
      out.store(work.site, work.member, u);
    } else {
      out.store(work.site, work.member, Array<ColorVector<double, N>, 2>{u[0], u[1]});
    }
  }
};

}  // namespace

template <class T>
Field<T> make_hop_links(const GaugeField& gauge, const BoundaryPhases& boundary, int rows) {
  const Geometry& geometry = gauge.geometry();
  Array<Complex<double>, kDirections> phases{};
  for (int direction = 0; direction < kDirections; ++direction) {
    const std::complex<double> phase = phase_leaving(geometry, boundary, direction);
    phases[direction] = {phase.real(), phase.imag()};
  }
  const PaddedField padded(gauge.links(), 1);
  Field<T> links(geometry, {2 * gauge.colors() * rows, kDirections}, "hop links");
  const double bytes =
      gauge.links().local_reals() * sizeof(double) + links.local_reals() * sizeof(T);
  with_colors(gauge.colors(), [&](auto n) {
    for_each_site<double>(
        {"hop links", 0, bytes}, links.sites(),
        GatherLinks<T, n>{links.access(), padded.field().access(), geometry.layout(),
                          padded.field().geometry().layout(), padded.margin(), phases});
  });
  return links;
}

Array<Complex<double>, kDirections> last_row_factors(const Geometry& geometry,
                                                     const BoundaryPhases& boundary) {
  Array<Complex<double>, kDirections> factors{};
  for (int direction = 0; direction < kDirections; ++direction) {
    const std::complex<double> phase = phase_leaving(geometry, boundary, direction);
    const std::complex<double> factor = phase == 0.0 ? 0.0 : phase / std::conj(phase * phase);
    factors[direction] = {factor.real(), factor.imag()};
  }
  return factors;
}

template Field<float> make_hop_links(const GaugeField&, const BoundaryPhases&, int);
template Field<double> make_hop_links(const GaugeField&, const BoundaryPhases&, int);

}  // namespace latko::detail
