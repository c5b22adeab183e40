#include <latko/operators/wilson/wilson_hop.hpp>

#include <cmath>

#include "clover_site.hpp"
#include "hop/hop_state.hpp"

namespace latko {
namespace {

using detail::require;

detail::LinkSource source_of(const GaugeField& gauge) {
  const double distance = distance_from_group(gauge);
  require(std::isfinite(distance), "the gauge field holds a number that is not finite");
  return {gauge.links(), {}, distance};
}

detail::HopLinks make_links(const GaugeField& gauge, const HopOptions& options) {
  const detail::LinkSource source = source_of(gauge);
  require(options.recon != Recon::two_rows_and_phase,
          "recon 13 is for staggered fermions; use 12 or 18");
  if (options.recon == Recon::two_rows) {
    require(gauge.group() == Group(3) && options.rep == Representation::fundamental,
            "recon 12 is for fundamental SU(3) links; leave it out for SU(2) and the adjoint");
    require(source.distance < detail::kSinglePrecisionDistance,
            "recon 12 needs SU(3) links, but these are off by {}; use recon 18", source.distance);
  }
  return {detail::StencilKind::wilson, gauge.group(), options, source};
}

/// The phase of a step that leaves this rank's block: 1 unless it also leaves the lattice.
std::complex<double> phase_leaving(const Geometry& geometry, const BoundaryPhases& boundary,
                                   int direction) {
  const int mu = direction / 2;
  if (direction % 2 == 1) return geometry.origin()[mu] == 0 ? std::conj(boundary[mu]) : 1.0;
  const bool is_last = geometry.origin()[mu] + geometry.local_size()[mu] == geometry.size()[mu];
  return is_last ? boundary[mu] : 1.0;
}

/// Those of a plain hop.
template <class T>
detail::WilsonArguments<T> arguments_for(const detail::HopState<T>& hop, const Field<T>& out,
                                         const Field<T>& in, Dagger dagger,
                                         const Epilogue<T>& epilogue) {
  using Real = RealOf<T>;
  const Geometry& geometry = hop.links[0].field.geometry();
  detail::WilsonArguments<T> arguments{geometry.layout(),
                                       {out, epilogue},
                                       in.access(),
                                       hop.links[0].field.access(),
                                       static_cast<Real>(dagger == Dagger::yes ? 1 : -1)};
  for (int direction = 0; direction < detail::kDirections; ++direction) {
    std::complex<double> factor = phase_leaving(geometry, hop.boundary, direction);
    if (hop.format.near == detail::LinkCode::two_rows && factor != 0.0 && factor != 1.0)
      factor /= std::conj(factor * factor);
    arguments.missing_factor[direction] = {static_cast<Real>(factor.real()),
                                           static_cast<Real>(factor.imag())};
  }
  return arguments;
}

}  // namespace

template <class T>
WilsonHop<T>::WilsonHop(const GaugeField& gauge, const HopOptions& options)
    : Hop<T>(make_links(gauge, options)) {}

template <class T>
void WilsonHop<T>::update(const GaugeField& gauge) {
  this->state_->update(source_of(gauge));
}

template <class T>
void WilsonHop<T>::apply(const Field<T>& out, const Field<T>& in, Dagger dagger,
                         const Epilogue<T>& epilogue, const CloverFactor<T>& clover) {
  auto arguments = arguments_for(*this->state_, out, in, dagger, epilogue);
  if (clover.field != nullptr) {
    detail::require_shape("a hop's clover term", clover.field->checkerboard(out.parity()),
                          this->geometry(),
                          {detail::clover_reals(this->colors()), 1, out.parity()});
    arguments.clover = clover.field->access().in_chunks(detail::kCloverChunk);
    arguments.clover_on_addend = clover.term == CloverFactor<T>::addend;
    detail::with_hop_kernel<T>(this->state_->format, [&](auto kernel) {
      if (decltype(kernel)::kParts > 1) arguments.before_clover = before_clover_.like(out).access();
    });
  }
  this->state_->run(arguments, out, in, epilogue);
}

template <class T>
void WilsonHop<T>::apply_direction(const Field<T>& out, const Field<T>& in, int direction,
                                   const Epilogue<T>& epilogue) {
  require(direction >= 0 && direction < detail::kDirections,
          "the directions of a hop are 0 to 7, not {}", direction);
  auto arguments = arguments_for(*this->state_, out, in, Dagger::no, epilogue);
  arguments.skipped_directions = ~(1U << static_cast<unsigned>(direction) % detail::kDirections);
  this->state_->run(arguments, out, in, epilogue);
}

template <class T>
bool WilsonHop<T>::can_join(const SliceMatrix<T>& k) const {
  return detail::can_fuse_slices<T>(this->state_->format.near) && k.rows() == k.columns() &&
         k.rows() <= detail::kMostFusedSlices;
}

template <class T>
void WilsonHop<T>::apply_then(const SliceMatrix<T>& k, const Field<T>& out, const Field<T>& in,
                              Dagger dagger, const Epilogue<T>& epilogue) {
  require(can_join(k) && k.rows() == out.shape().slices,
          "this hop cannot join this slice matrix: apply one after the other");
  auto arguments = arguments_for(*this->state_, out, in, dagger, epilogue);
  arguments.slice_table = k.table(dagger);
  arguments.slices = k.rows();
  this->state_->run(arguments, out, in, epilogue);
}

template class WilsonHop<Half>;
template class WilsonHop<float>;
template class WilsonHop<double>;

}  // namespace latko
