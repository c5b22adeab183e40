#include "hop_links.hpp"

#include <algorithm>
#include <cmath>

#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "gauge/force_sink.hpp"
#include "hop/link_phases.hpp"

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

template <class Fermions>
struct GatherLinks {
  FieldAccess<double> out;
  FieldAccess<double> padded;
  SiteLayout layout;
  SiteLayout padded_layout;
  Coordinate margin;
  LinkPhases phases;

  LATKO_INLINE void operator()(const Work& work) const {
    const int mu = work.member / 2;
    const bool forward = work.member % 2 == 0;
    const Coordinate x = layout.coordinate(work.site);
    const Coordinate from = shifted(x + margin, mu, forward ? 0 : -1, padded_layout.extent);
    const auto link =
        padded.load<ColorMatrix<double, Fermions::Group::kColors>>(padded_layout.site_at(from), mu);
    auto u = Fermions::represent(forward ? link : adjoint(link));
    if (!Fermions::kIsReal) u = phases.of_boundary(x, work.member, 1) * u;
    constexpr int kStride = Fermions::kIsReal ? 2 : 1;
    LATKO_UNROLL
    for (int i = 0; i < kRealsOf<decltype(u)> / kStride; ++i) {
      if (i < out.reals) out.element(work.site, work.member, i) = real_at(u, kStride * i);
    }
  }
};

/// Keeps the first reals of each link.
template <class T, int Reals>
struct ConvertLinks {
  FieldAccess<T> out;
  FieldAccess<double> in;

  LATKO_INLINE void operator()(const Work& work) const {
    Array<double, Reals> link;
    LATKO_UNROLL
    for (int i = 0; i < Reals; ++i) link[i] = in.element(work.site, work.member, i);
    out.store(work.site, work.member, link);
  }
};

template <class T, class... Formats>
void convert_links(const Field<T>& out, const Field<double>& in) {
  const KernelInfo cost{"convert links", 0, out.local_bytes() + in.local_bytes()};
  ((out.shape().reals == Formats::kReals
        ? for_each_site<double>(cost, out.sites(),
                                ConvertLinks<T, Formats::kReals>{out.access(), in.access()})
        : void()),
   ...);
}

}  // namespace

HopLinks::HopLinks(const GaugeField& gauge, const HopOptions& hop_options)
    : options(hop_options), group(gauge.colors()), distance(distance_from_group(gauge)) {
  require(std::isfinite(distance), "the gauge field holds a number that is not finite");
  require(options.recon != Recon::two_rows_and_phase,
          "recon 13 is for staggered fermions; use 12 or 18");
  if (options.recon == Recon::two_rows) {
    require(group == 3 && options.rep == Representation::fundamental,
            "recon 12 is for fundamental SU(3) links; leave it out for SU(2) and the adjoint");
    require(distance < kSinglePrecisionDistance,
            "recon 12 needs SU(3) links, but these are off by ", distance, "; use recon 18");
  }
  field = Field<double>(gauge.geometry(), {reals(Precision::float64), kDirections}, "hop links");
  Margins margins(gauge.geometry(), 1);
  gather(gauge, margins);
}

void HopLinks::update(const GaugeField& gauge, Margins& margins) {
  require_shape("an operator's update", gauge.links(), field.geometry(), link_shape(group));
  const double now = distance_from_group(gauge);
  require(std::isfinite(now), "the gauge field holds a number that is not finite");
  require(distance >= kSinglePrecisionDistance || now < kSinglePrecisionDistance,
          "an operator that was made for unitary links cannot take others; make a new one");
  gather(gauge, margins);
}

void HopLinks::gather(const GaugeField& gauge, Margins& margins) const {
  const Geometry& geometry = field.geometry();
  const Field<double> padded = margins.pad(0, gauge.links());
  const SiteRange range = stencil_range(field, padded.local_bytes());
  with_fermions(group, options.rep, [&](auto fermions) {
    for_each_site<double>({"hop links", 0, gauge.links().local_bytes() + field.local_bytes()},
                          range,
                          GatherLinks<decltype(fermions)>{field.access(),
                                                          padded.access(),
                                                          geometry.layout(),
                                                          padded.geometry().layout(),
                                                          margins.interior().margin,
                                                          {geometry, options.boundary}});
  });
}

int HopLinks::reals(Precision precision) const {
  if (options.rep == Representation::adjoint) return colors() * colors();
  const bool compress =
      options.recon == Recon::automatic && group == 3 && is_worth_compressing(distance, precision);
  return 2 * group * (compress || options.recon == Recon::two_rows ? 2 : group);
}

bool HopLinks::is_bounded() const {
  const auto is_small = [](const std::complex<double>& phase) { return std::abs(phase) < 1.001; };
  return distance < kSinglePrecisionDistance &&
         std::all_of(options.boundary.begin(), options.boundary.end(), is_small);
}

template <class T>
Field<LinkStorage<T>> HopLinks::in_precision() const {
  if constexpr (std::is_same_v<T, double>) {
    return field;
  } else {
    Field<LinkStorage<T>> links(field.geometry(), {reals(kPrecisionOf<T>), kDirections},
                                "hop links");
    convert<T>(links);
    return links;
  }
}

template <class T>
void HopLinks::convert([[maybe_unused]] const Field<LinkStorage<T>>& links) const {
  if constexpr (!std::is_same_v<T, double>)
    convert_links<LinkStorage<T>, Su3Whole, Su3TwoRows>(links, field);
  if constexpr (std::is_same_v<T, float>)
    convert_links<T, Su2Whole, Su3Adjoint, Su2Adjoint>(links, field);
}

Complex<double> HopLinks::missing_factor(int direction) const {
  std::complex<double> factor = phase_leaving(field.geometry(), options.boundary, direction);
  if (options.rep == Representation::fundamental && factor != 0.0)
    factor /= std::conj(factor * factor);
  return {factor.real(), factor.imag()};
}

template Field<UnitHalf> HopLinks::in_precision<Half>() const;
template Field<float> HopLinks::in_precision<float>() const;
template Field<double> HopLinks::in_precision<double>() const;

template void HopLinks::convert<Half>(const Field<UnitHalf>&) const;
template void HopLinks::convert<float>(const Field<float>&) const;
template void HopLinks::convert<double>(const Field<double>&) const;

}  // namespace latko::detail
