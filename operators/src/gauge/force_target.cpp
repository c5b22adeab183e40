#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "force_sink.hpp"

namespace latko {
namespace {

template <int N>
struct Deposit {
  detail::ForceSink sink;
  detail::FieldAccess<double> derivative;

  LATKO_INLINE void operator()(const detail::Work& work) const {
    sink.put(work, derivative.load<ColorMatrix<Lanes<double>, N>>(work.site, work.member));
  }
};

}  // namespace

void deposit(const ForceTarget& target, const Field<double>& derivative) {
  const int colors = detail::colors_of(derivative);
  detail::require_shape("a force", derivative, derivative.geometry(), link_shape(colors));
  const detail::ForceSink sink(target, derivative.geometry(), colors);
  detail::with_colors(colors, [&](auto n) {
    detail::for_each_site<Lanes<double>>({"deposit force", 4 * n * derivative.local_reals(),
                                          derivative.local_bytes() + detail::bytes_of(target)},
                                         derivative.sites(), Deposit<n>{sink, derivative.access()});
  });
}

}  // namespace latko
