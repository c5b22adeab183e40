#include "openqcd_order.hpp"

#include <latko/comms/padded_field.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/core/vector_ops.hpp>

namespace latko::detail {
namespace {

/// Fills the even sites of `target` from those of a separate field.
void move_even_links(const Field<double>& target, const Field<double>& source, bool pairs) {
  const PaddedField padded(source, 2);
  const auto in = padded.field().access();
  const auto out = target.access();
  const SiteLayout layout = target.geometry().layout();
  const SiteLayout wide = padded.field().geometry().layout();
  const Coordinate margin = padded.margin();
  for_each_site<double>(
      {"pair links", 0, target.local_bytes()}, target.even().sites(),
      LATKO_LAMBDA(const Work& work) {
        Coordinate x = layout.coordinate(work.site) + margin;
        if (!pairs) x = shifted(x, work.member, 1, wide.extent);
        x[2] ^= 1;
        if (pairs) x = shifted(x, work.member, -1, wide.extent);
        const Site site = wide.site_at(x);
        for (int i = 0; i < in.reals; ++i)
          out.element(work.site, work.member, i) = in.element(site, work.member, i);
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
