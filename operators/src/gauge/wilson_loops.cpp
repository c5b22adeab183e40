// With S(x) the line of r links from x along the axis i, the other three sides of a loop are
//
//     M_t(x) = U_4(x) M_{t−1}(x+4) U_4(x + r i)†        M_0 = S
//
// and the loop is tr S† M_t. All of these follow from fields one step away, so a loop may be larger
// than a rank's block. Vector i of each work field belongs to the axis i.

#include <latko/operators/gauge/wilson_loops.hpp>

#include <algorithm>
#include <array>

#include <latko/comms/site_kernel.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/runtime/interrupt.hpp>

#include "force_sink.hpp"

namespace latko {
namespace {

using GhostBuffers = std::shared_ptr<detail::Ghosts>;

/// S = U_i and far = U_4, before its first shift.
template <int N>
void start_loop_sides(const Field<double>& lines, const Field<double>& far_links,
                      const GaugeField& gauge) {
  const SiteReader<site::ColorMatrix<N>> u(gauge);
  const SiteWriter<site::ColorMatrix<N>> s(lines);
  const SiteWriter<site::ColorMatrix<N>> far(far_links);
  for_each_site(
      "loop start", lines, LATKO_SITE(x) {
        s(x) = u(x, x.vector);
        far(x) = u(x, kTime);
      });
}

/// out(x) = in(x+i), or if it is covariant U_i(x) in(x+i).
template <int N>
void shift_loop_side(const Field<double>& out, const Field<double>& in, const GaugeField& gauge,
                     bool is_covariant, const GhostBuffers& buffers) {
  const SiteReader<site::ColorMatrix<N>> u(gauge);
  const SiteReader<site::ColorMatrix<N>> side(in, 1, buffers);
  const SiteWriter<site::ColorMatrix<N>> result(out);
  for_each_site(
      {"loop shift", is_covariant ? detail::product_flops(N) : 0}, out, LATKO_SITE(x) {
        const auto next = side(x + x.vector);
        result(x) = is_covariant ? u(x, x.vector) * next : next;
      });
}

/// Makes M_t from M_{t−1}, and returns the sum of Re tr S† M_t.
template <int N>
double extend_loops_in_time(const Field<double>& longer, const Field<double>& shorter,
                            const Field<double>& lines, const Field<double>& far_links,
                            const GaugeField& gauge, const GhostBuffers& buffers) {
  const SiteReader<site::ColorMatrix<N>> near(gauge.links().vector(kTime));
  const SiteReader<site::ColorMatrix<N>> far(far_links);
  const SiteReader<site::ColorMatrix<N>> s(lines);
  const SiteReader<site::ColorMatrix<N>> last(shorter, 1, buffers);
  const SiteWriter<site::ColorMatrix<N>> next(longer);
  return sum_over_sites(
      {"planar loops", 2 * detail::product_flops(N)}, lines, LATKO_SITE(x) {
        const auto m = near(x, 0) * last(x + kTime) * adjoint(far(x));
        next(x) = m;
        return real_dot(s(x), m);
      });
}

template <int N>
std::vector<Scalars> planar_loops(const GaugeField& gauge, int most_r, int most_t) {
  const Geometry& geometry = gauge.geometry();
  const FieldShape shape{link_shape(N).reals, kTime};
  std::array<Field<double>, 4> work;
  for (Field<double>& field : work) field = Field<double>(geometry, shape, "loop sides");
  // Each kernel writes to `next`, which then trades places with what it replaces.
  const Field<double>* lines = work.data();
  const Field<double>* far_links = &work[1];
  const Field<double>* last = &work[2];
  const Field<double>* next = &work[3];
  const auto buffers = std::make_shared<detail::Ghosts>();
  const auto shift = [&](const Field<double>*& side, bool is_covariant) {
    shift_loop_side<N>(*next, *side, gauge, is_covariant, buffers);
    std::swap(side, next);
  };

  start_loop_sides<N>(*lines, *far_links, gauge);
  std::vector<Scalars> loops(most_r, Scalars(most_t));
  for (int r = 1; r <= most_r; ++r) {
    detail::check_interrupt(geometry.communicator());
    if (r > 1) shift(lines, true);
    shift(far_links, false);
    for (int t = 1; t <= most_t; ++t) {
      const double sum = extend_loops_in_time<N>(*next, t == 1 ? *lines : *last, *lines, *far_links,
                                                 gauge, buffers);
      // A loop that would leave an open lattice has a link of zeros.
      const double share = gauge.is_open() ? 1 - 1.0 * t / geometry.size()[kTime] : 1;
      loops[r - 1][t - 1] =
          sum / (share * static_cast<double>(geometry.volume() * shape.vectors * N));
      std::swap(last, next);
    }
  }
  return loops;
}

}  // namespace

void check_wilson_loops(const GaugeField& gauge, int most_r, int most_t) {
  const Coordinate& size = gauge.geometry().size();
  const int time = size[kTime] - (gauge.is_open() ? 1 : 0);
  const int space = std::min({size[0], size[1], size[2]});
  detail::require(most_r >= 1 && most_r <= space && most_t >= 1 && most_t <= time,
                  "Wilson loops on this lattice have 1 to {} links in space and 1 to {} in time, "
                  "not {} and {}",
                  space, time, most_r, most_t);
}

std::vector<Scalars> wilson_loops(const GaugeField& gauge, int most_r, int most_t) {
  check_wilson_loops(gauge, most_r, most_t);
  return detail::with_colors(gauge.colors(),
                             [&](auto n) { return planar_loops<n>(gauge, most_r, most_t); });
}

}  // namespace latko
