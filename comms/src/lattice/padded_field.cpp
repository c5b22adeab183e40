#include <latko/comms/padded_field.hpp>

#include <latko/comms/detail/lattice/ghosts.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

namespace latko {
namespace {

/// Each site of `target` that lies within `box` takes the site of `source` at its place plus
/// `offset`.
void copy_shifted(const char* label, const Field<double>& target, const Coordinate& box,
                  const detail::GhostAccess& source, const detail::SiteLayout& source_layout,
                  const Coordinate& offset) {
  const auto out = target.access();
  const auto layout = target.geometry().layout();
  detail::for_each_site<double>(
      {label, 0, 2 * target.local_bytes()}, target.sites(), LATKO_LAMBDA(const detail::Work& work) {
        const Coordinate x = layout.coordinate(work.site);
        if (x[0] >= box[0] || x[1] >= box[1] || x[2] >= box[2] || x[3] >= box[3]) return;
        const auto reals = source.at(source_layout, x + offset, work.member);
        for (int i = 0; i < out.reals; ++i) out.element(work.site, work.member, i) = reals[i];
      });
}

}  // namespace

PaddedField::PaddedField(const Field<double>& source, int depth)
    : source_(source), padded_(source), depth_(depth) {
  detail::require(source.parity() == Parity::all, "only a field on all sites can be padded");
  detail::require(depth > 0, "the depth of a padded field must be positive, not {}", depth);
  padding_ = padding_for(source.geometry(), depth);
  if (padding_ == Coordinate{}) return;
  padded_ = Field<double>(source.geometry().padded(padding_), source.shape(), "padded field");
  ghosts_ = std::make_shared<detail::Ghosts>();
  refresh();
}

Coordinate PaddedField::padding_for(const Geometry& geometry, int depth) {
  Coordinate padding{};
  for (int mu = 0; mu < kDimensions; ++mu) padding[mu] = geometry.has_halo(mu) ? depth : 0;
  return padding;
}

void PaddedField::refresh() const {
  if (!ghosts_) return;
  const Geometry& geometry = source_.geometry();
  copy_shifted("pad", padded_, geometry.local_size() + 2 * padding_,
               ghosts_->fetch(source_, depth_), geometry.layout(), -padding_);
}

void PaddedField::refresh(const Field<double>& source) {
  detail::require_shape("padding", source, source_.geometry(), source_.shape());
  source_ = source;
  if (!ghosts_) padded_ = source;
  refresh();
}

void PaddedField::remove_padding(const Field<double>& target, const Field<double>& result) const {
  detail::require(result.geometry() == padded_.geometry() && result.parity() == Parity::all,
                  "only a field on all sites of the padded geometry has padding to remove");
  detail::require_shape("removing the padding", target, source_.geometry(), result.shape());
  if (target.overlaps(result)) return;
  copy_shifted("unpad", target, target.geometry().local_size(),
               {result.access(), result.members(), {}, {}}, result.geometry().layout(), padding_);
}

}  // namespace latko
