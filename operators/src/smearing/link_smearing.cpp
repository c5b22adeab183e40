#include <latko/operators/link_smearing.hpp>

#include <latko/core/detail/lattice/displacement.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "gauge/force_sink.hpp"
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
    const Link first = coefficient * links.load<Link>(work.site, mu);
    out.store(work.site, mu, first * second.load<Link>(links, mu) * third.load<Link>(links, mu));
  }
};

/// A link is the first, the second or the third of a long one.
struct LongLinksBackward {
  detail::SiteLayout layout;
  detail::ForceSink sink;
  detail::FieldAccess<double> bar;
  detail::FieldAccess<double> links;

  LATKO_INLINE void operator()(const detail::Work& work) const {
    const int mu = work.member;
    const detail::CellPosition position = layout.position(work.site.cell);
    const auto at = [&](const detail::FieldAccess<double>& field, int steps) {
      return detail::Displaced<V>(layout, position, work.site.lane, detail::along(mu, steps))
          .load<Link>(field, mu);
    };
    const Link behind = adjoint(at(links, -1));
    Link sum = at(bar, 0) * adjoint(at(links, 2));
    add_product(sum, behind, at(bar, -1));
    sum = sum * adjoint(at(links, 1));
    add_product(sum, behind, adjoint(at(links, -2)) * at(bar, -2));
    sink.put(work, sum);
  }
};

Field<double> plane_field(const Geometry& geometry) {
  return {geometry, {link_shape(3).reals, detail::kOrderedPlanes}, "staples"};
}

}  // namespace

LinkSmearing::LinkSmearing(const Geometry& geometry)
    : ghost_padding_(geometry, kDepth),
      inner_(plane_field(ghost_padding_.geometry())),
      middle_(plane_field(ghost_padding_.geometry())) {}

Field<double> LinkSmearing::prepare(const Field<double>& links,
                                    const PathCoefficients& coefficients) {
  require(coefficients.lepage == 0 || coefficients.seven_link != 0,
          "the Lepage term needs a seven-link coefficient other than zero");
  detail::require_shape("link smearing", links, links.geometry(), link_shape(3));
  Field<double> u = ghost_padding_.pad(0, links);
  detail::inner_pass(coefficients).run(inner_, {u});
  detail::middle_pass(coefficients).run(middle_, {u, inner_});
  return u;
}

void LinkSmearing::apply(const Field<double>& fat, const Field<double>& long_links,
                         const Field<double>& links, const PathCoefficients& coefficients) {
  require(!fat.overlaps(links) &&
              (long_links.empty() || !(long_links.overlaps(links) || long_links.overlaps(fat))),
          "link smearing needs separate fields for its input and its outputs");
  const Field<double> u = prepare(links, coefficients);
  ghost_padding_.compute(fat, [&](const Field<double>& out) {
    detail::outer_pass(coefficients).run(out, {u, middle_});
  });
  if (long_links.empty()) return;
  ghost_padding_.compute(long_links, [&](const Field<double>& out) {
    detail::require_shape("link smearing", out, u.geometry(), u.shape());
    detail::for_each_site<V>(
        {"long links", 23 * u.local_reals(), 2 * u.local_bytes()},
        detail::stencil_range(u, u.local_bytes()),
        LongLinks{u.geometry().layout(), out.access(), u.access(), coefficients.naik});
  });
}

void LinkSmearing::backward(const ForceTarget& target, const Field<double>& fat_bar,
                            const Field<double>& long_bar, const Field<double>& links,
                            const PathCoefficients& coefficients) {
  const Field<double> u = prepare(links, coefficients);
  ghost_padding_.collect(target, [&](const ForceTarget& sum) {
    // Each work field gives way to its own derivative, once the links have had their share of it.
    const auto go_back = [&](const detail::StaplePass& pass, const Field<double>& input,
                             const Field<double>& bar) {
      pass.backward("fat side force", 0, kDimensions, 2).run(sum, {u, input, bar});
      if (!input.empty())
        pass.backward("fat backward", 1, detail::kOrderedPlanes, 2).run(input, {u, {}, bar});
    };
    detail::require_shape("a smearing force", fat_bar, links.geometry(), links.shape());
    go_back(detail::outer_pass(coefficients), middle_, ghost_padding_.pad(1, fat_bar));
    go_back(detail::middle_pass(coefficients), inner_, middle_);
    go_back(detail::inner_pass(coefficients), {}, inner_);
    if (long_bar.empty()) return;

    detail::require_shape("a smearing force", long_bar, links.geometry(), links.shape());
    const Field<double> bar = ghost_padding_.pad(1, long_bar);
    detail::for_each_site<V>(
        {"long backward", 60 * u.local_reals(), 2 * u.local_bytes() + detail::bytes_of(sum)},
        detail::stencil_range(u, 2 * u.local_bytes()),
        LongLinksBackward{u.geometry().layout(),
                          {sum.times(coefficients.naik), u.geometry(), 3},
                          bar.access(),
                          u.access()});
  });
}

}  // namespace latko
