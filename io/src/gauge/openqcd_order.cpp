#include "openqcd_order.hpp"

#include <latko/comms/detail/lattice/ghosts.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/core/vector_ops.hpp>

namespace latko::detail {
namespace {

/// Fills the even sites of `target` from those of a separate field.
void move_even_links(const Field<double>& target, const Field<double>& source, bool pairs) {
  Ghosts ghosts;
  const GhostAccess in = ghosts.fetch(source, 2);
  const auto out = target.access();
  const SiteLayout layout = target.geometry().layout();
  for_each_site<double>(
      {"pair links", 0, target.local_bytes()}, target.even().sites(),
      LATKO_LAMBDA(const Work& work) {
        Coordinate x = layout.coordinate(work.site);
        if (!pairs) ++x[work.member];
        x[2] ^= 1;
        if (pairs) --x[work.member];
        const auto reals = in.at(layout, x, work.member);
        for (int i = 0; i < out.reals; ++i) out.element(work.site, work.member, i) = reals[i];
      });
  synchronize();
}

}  // namespace

Field<double> paired_copy(const Field<double>& links) {
  Field<double> paired = copy_of<double>(links, "paired links");
  move_even_links(paired, links, true);
  return paired;
}

void unpair(const Field<double>& links) {
  move_even_links(links, copy_of<double>(links, "paired links"), false);
}

}  // namespace latko::detail
