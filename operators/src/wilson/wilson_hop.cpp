#include <latko/operators/wilson/wilson_hop.hpp>

#include <cmath>

#include "hop/hop_state.hpp"

namespace latko {
namespace {

using detail::require;

detail::LinkSource source_of(const GaugeField& gauge) {
  const double distance = distance_from_group(gauge);
  require(std::isfinite(distance), "the gauge field holds a number that is not finite");
  return {gauge.links(), {}, distance};
}

detail::HopLinks make_links(const GaugeField& gauge, const HopOptions& options, int slices) {
  detail::LinkSource source = source_of(gauge);
  source.slices = slices;
  const int reals = detail::reals_of(options.recon);
  require(reals != 13 && reals != 9, "recon {} is for staggered fermions; use {} or 18", reals,
          reals - 1);
  if (reals < 18) {
    require(gauge.group() == Group(3) && options.rep == Representation::fundamental,
            "recon {} is for fundamental SU(3) links; leave it out for other groups and "
            "representations",
            reals);
    require(source.distance < detail::kSinglePrecisionDistance,
            "recon {} needs SU(3) links, but these are off by {}; use recon 18", reals,
            source.distance);
  }
  require(reals != 8 || detail::has_unit_phases(gauge.kind(), options.boundary),
          "recon 8 needs periodic time and boundary phases of size 1; use recon 12");
  return {detail::StencilKind::wilson, gauge.kind(), options, source};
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
  arguments.parts = hop.colors / hop.format.colors;
  for (int direction = 0; direction < detail::kDirections; ++direction) {
    std::complex<double> factor = phase_leaving(geometry, hop.boundary, direction);
    if (lacks_last_row(hop.format.near) && factor != 0.0 && factor != 1.0)
      factor /= std::conj(factor * factor);
    if (direction / 2 != kTime && factor != 1.0) arguments.misses_in_space = true;
    arguments.missing_factor[direction] = {static_cast<Real>(factor.real()),
                                           static_cast<Real>(factor.imag())};
  }
  return arguments;
}

}  // namespace

template <class T>
WilsonHop<T>::WilsonHop(const GaugeField& gauge, const HopOptions& options, int slices)
    : Hop<T>(make_links(gauge, options, slices)) {}

template <class T>
void WilsonHop<T>::update(const GaugeField& gauge) {
  require(gauge.kind() == this->kind(), "the operator was made for an {} field, not an {} one",
          this->kind().name(), gauge.kind().name());
  this->state_->update(source_of(gauge));
}

template <class T>
void WilsonHop<T>::apply(const Field<T>& out, const Field<T>& in, Dagger dagger,
                         const Epilogue<T>& epilogue, const HopFactor<T>& with) {
  const bool is_on_addend = with.term == HopFactor<T>::addend;
  if (is_on_addend && epilogue.addend == nullptr)
    throw InputError("a hop's factor lacks its addend");
  Epilogue<T> own = epilogue;
  if (this->state_->format.is_in_blocks && !with.factor.is_number()) {
    const Field<T> between = between_.like(out);
    if (!is_on_addend) {
      apply(between, in, dagger);
      return multiplier_.apply(out, with.factor, between, dagger, epilogue);
    }
    multiplier_.apply(between, with.factor, *epilogue.addend, dagger);
    own.addend = &between;
    return apply(out, in, dagger, own);
  }
  (is_on_addend ? own.addend_scale : own.scale) *= with.factor.number;
  auto arguments = arguments_for(*this->state_, out, in, dagger, own);
  arguments.factor = {with.factor, out, dagger};
  arguments.factor_on_addend = is_on_addend;
  this->state_->run(arguments, out, in, own);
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
