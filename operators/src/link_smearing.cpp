#include <latko/operators/link_smearing.hpp>

#include <latko/core/detail/displacement.hpp>
#include <latko/core/detail/site_loop.hpp>

#include "smearing_passes.hpp"

namespace latko {
namespace {

using detail::require;
using V = Lanes<double>;
using Link = ColorMatrix<V, 3>;

// Lepage and Naik paths go furthest.
constexpr int kDepth = 2;

struct LongLinks {
  detail::SiteLayout layout;
  detail::FieldAccess<double> out;
  detail::FieldAccess<double> links;
  double coefficient;

  LATKO_INLINE void operator()(const detail::Work& work) const {
    const int mu = work.member;
    const detail::CellPosition position = layout.position(work.site.cell);
    const detail::Displaced<V> second(layout, position, work.site.lane, detail::along(mu, 1));
    const detail::Displaced<V> third(layout, position, work.site.lane, detail::along(mu, 2));
    const Link first = scaled(broadcast<V>(coefficient), links.load<Link>(work.site, mu));
    out.store(work.site, mu, first * second.load<Link>(links, mu) * third.load<Link>(links, mu));
  }
};

const Field<double>& checked(const Field<double>& links) {
  detail::require_shape("link smearing", links, links.geometry(), link_shape(3));
  return links;
}

Field<double> plane_field(const Geometry& geometry) {
  return {geometry, {link_shape(3).reals, detail::kOrderedPlanes}, "staples"};
}

}  // namespace

LinkSmearing::LinkSmearing(const Field<double>& model)
    : padded_(checked(model), kDepth),
      inner_(plane_field(padded_.field().geometry())),
      middle_(plane_field(padded_.field().geometry())) {}

void LinkSmearing::apply(const Field<double>& fat, const Field<double>& long_links,
                         const Field<double>& links, const PathCoefficients& coefficients) {
  require(coefficients.lepage == 0 || coefficients.seven_link != 0,
          "the Lepage term needs a seven-link coefficient other than zero");
  require(!fat.overlaps(links) &&
              (long_links.empty() || !(long_links.overlaps(links) || long_links.overlaps(fat))),
          "link smearing needs separate fields for its input and its outputs");
  padded_.refresh(links);
  const Field<double>& u = padded_.field();
  detail::inner_pass(coefficients).run(inner_, {u});
  detail::middle_pass(coefficients).run(middle_, {u, inner_});

  // With a margin, the results wait in the first work field, which is free by now.
  const bool has_margin = !(padded_.margin() == Coordinate{});
  const Field<double> spare = inner_.subset(0, kDimensions);
  detail::outer_pass(coefficients).run(has_margin ? spare : fat, {u, middle_});
  if (has_margin) padded_.remove_margin(fat, spare);
  if (long_links.empty()) return;

  const Field<double>& out = has_margin ? spare : long_links;
  detail::require_shape("link smearing", out, u.geometry(), u.shape());
  detail::SiteRange range = u.sites();
  range.time_slices = u.geometry().layout().sub_extent[kTime];
  range.input_bytes = u.local_bytes() / (range.parities * range.cells);
  detail::for_each_site<V>(
      {"long links", 23 * u.local_reals(), 2 * u.local_bytes()}, range,
      LongLinks{u.geometry().layout(), out.access(), u.access(), coefficients.naik});
  padded_.remove_margin(long_links, out);
}

}  // namespace latko
