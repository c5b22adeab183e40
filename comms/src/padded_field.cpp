#include <latko/comms/padded_field.hpp>

#include <algorithm>

#include <latko/comms/detail/exchange.hpp>
#include <latko/core/detail/site_loop.hpp>

namespace latko {
namespace {

using detail::Site;

void copy_interior(const Field<double>& padded, const Field<double>& source,
                   const Coordinate& margin) {
  const auto from = source.access();
  const auto to = padded.access();
  const auto layout = source.geometry().layout();
  const auto padded_layout = padded.geometry().layout();
  detail::for_each_site<double>(
      {"pad interior", 0, 2 * source.local_reals() * sizeof(double)}, source.sites(),
      LATKO_LAMBDA(const detail::Work& work) {
        const Site site = padded_layout.site_at(layout.coordinate(work.site) + margin);
        for (int i = 0; i < from.reals; ++i) {
          to.element(site, work.member, i) = from.element(work.site, work.member, i);
        }
      });
}

struct Box {
  Coordinate corner;
  Coordinate extent;
};

enum class Copy { to_buffer, from_buffer };

/// The buffer is [member][real][site of the box].
void copy_box(const Field<double>& field, const Box& box, double* buffer, Copy copy) {
  const auto access = field.access();
  const auto layout = field.geometry().layout();
  const auto sites = static_cast<int>(volume_of(box.extent));
  const int items = sites * field.members();
  launch(
      {"pad layers", 0, 2.0 * items * access.reals * sizeof(double)}, items,
      LATKO_LAMBDA(int item) {
        const int member = item / sites;
        const int index = item % sites;
        const Site site = layout.site_at(box.corner + coordinate_of(index, box.extent));
        double* value = buffer + static_cast<std::size_t>(member) * access.reals * sites + index;
        for (int i = 0; i < access.reals; ++i, value += sites) {
          double& stored = access.element(site, member, i);
          if (copy == Copy::to_buffer) {
            *value = stored;
          } else {
            stored = *value;
          }
        }
      });
}

}  // namespace

PaddedField::PaddedField(const Field<double>& source, int depth)
    : source_(source), padded_(source) {
  detail::require(source.parity() == Parity::all, "only a field on all sites can be padded");
  detail::require(depth > 0, "the depth of a padded field must be positive, not ", depth);
  const Geometry& geometry = source.geometry();
  for (int mu = 0; mu < kDimensions; ++mu) margin_[mu] = geometry.has_halo(mu) ? depth : 0;
  if (margin_ == Coordinate{}) return;
  padded_ = Field<double>(geometry.padded(margin_), source.shape(), "padded field");
  exchange_ = std::make_shared<detail::Exchange>(geometry.communicator(), geometry.halo_path());
  refresh();
}

void PaddedField::refresh() const {
  if (!exchange_) return;
  copy_interior(padded_, source_, margin_);
  for (int mu = 0; mu < kDimensions; ++mu) {
    // A neighbour has only so many layers of its own. Deeper ones it passes on in a later round.
    const int extent = source_.geometry().local_size()[mu];
    for (int done = 0; done < margin_[mu]; done += extent) {
      exchange_layers(mu, done, std::min(extent, margin_[mu] - done));
    }
  }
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
