#include <latko/comms/padded_field.hpp>

#include <algorithm>

#include <latko/comms/detail/exchange/exchange.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "box_copy.hpp"

namespace latko {
namespace {

using detail::Box;
using detail::Copy;
using detail::Site;

void copy_interior(const Field<double>& padded, const Field<double>& source,
                   const Coordinate& margin, bool into_padded) {
  const auto inner = source.access();
  const auto outer = padded.access();
  const auto layout = source.geometry().layout();
  const auto padded_layout = padded.geometry().layout();
  detail::for_each_site<double>(
      {"pad interior", 0, 2 * source.local_reals() * sizeof(double)}, source.sites(),
      LATKO_LAMBDA(const detail::Work& work) {
        const Site site = padded_layout.site_at(layout.coordinate(work.site) + margin);
        for (int i = 0; i < inner.reals; ++i) {
          double& a = outer.element(site, work.member, i);
          double& b = inner.element(work.site, work.member, i);
          (into_padded ? a : b) = into_padded ? b : a;
        }
      });
}

}  // namespace

PaddedField::PaddedField(const Field<double>& source, int depth)
    : source_(source), padded_(source) {
  detail::require(source.parity() == Parity::all, "only a field on all sites can be padded");
  detail::require(depth > 0, "the depth of a padded field must be positive, not ", depth);
  const Geometry& geometry = source.geometry();
  margin_ = margin_for(geometry, depth);
  if (margin_ == Coordinate{}) return;
  padded_ = Field<double>(geometry.padded(margin_), source.shape(), "padded field");
  exchange_ = std::make_shared<detail::Exchange>(geometry.communicator(), geometry.halo_path());
  refresh();
}

Coordinate PaddedField::margin_for(const Geometry& geometry, int depth) {
  Coordinate margin{};
  for (int mu = 0; mu < kDimensions; ++mu) margin[mu] = geometry.has_halo(mu) ? depth : 0;
  return margin;
}

void PaddedField::refresh() const {
  if (!exchange_) return;
  copy_interior(padded_, source_, margin_, true);
  for (int mu = 0; mu < kDimensions; ++mu) {
    // A neighbour has only so many layers of its own. Deeper ones it passes on in a later round.
    const int extent = source_.geometry().local_size()[mu];
    for (int done = 0; done < margin_[mu]; done += extent) {
      exchange_layers(mu, done, std::min(extent, margin_[mu] - done));
    }
  }
}

void PaddedField::refresh(const Field<double>& source) {
  detail::require_shape("padding", source, source_.geometry(), source_.shape());
  source_ = source;
  if (!exchange_) padded_ = source;
  refresh();
}

Field<double> PaddedField::without_margin(const Field<double>& result) const {
  Field<double> inner =
      exchange_ ? Field<double>(source_.geometry(), result.shape(), "unpadded field") : result;
  remove_margin(inner, result);
  return inner;
}

void PaddedField::remove_margin(const Field<double>& target, const Field<double>& result) const {
  detail::require(result.geometry() == padded_.geometry() && result.parity() == Parity::all,
                  "only a field on all sites of the padded geometry has a margin to remove");
  detail::require_shape("removing a margin", target, source_.geometry(), result.shape());
  if (!target.overlaps(result)) copy_interior(result, target, margin_, false);
}

void PaddedField::exchange_layers(int mu, int done, int thickness) const {
  const Geometry& geometry = source_.geometry();
  // The ghosts of earlier dimensions travel along, which fills the corners.
  Box box{margin_, geometry.local_size()};
  for (int nu = 0; nu < mu; ++nu) {
    box.corner[nu] = 0;
    box.extent[nu] += 2 * margin_[nu];
  }
  box.extent[mu] = thickness;
  const auto layers_at = [&](int local) {
    box.corner[mu] = margin_[mu] + local;
    return box;
  };

  const auto reals =
      static_cast<std::size_t>(volume_of(box.extent)) * padded_.members() * padded_.shape().reals;
  const detail::Message below{geometry.neighbor_rank(mu, -1), reals * sizeof(double)};
  const detail::Message above{geometry.neighbor_rank(mu, +1), reals * sizeof(double)};
  exchange_->plan({below, above}, {above, below});
  const int extent = geometry.local_size()[mu];
  auto* send = exchange_->send_buffer<double>();
  copy_box(padded_, layers_at(done), send, Copy::to_buffer);
  copy_box(padded_, layers_at(extent - done - thickness), send + reals, Copy::to_buffer);
  exchange_->start();
  exchange_->finish();
  auto* received = exchange_->receive_buffer<double>();
  copy_box(padded_, layers_at(extent + done), received, Copy::from_buffer);
  copy_box(padded_, layers_at(-done - thickness), received + reals, Copy::from_buffer);
}

}  // namespace latko
