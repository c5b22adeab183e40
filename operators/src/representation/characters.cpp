#include <latko/operators/gauge/characters.hpp>

#include <latko/comms/site_kernel.hpp>
#include <latko/core/detail/lattice/group_list.hpp>

#include "gauge/force_sink.hpp"
#include "gauge/path_walker.hpp"

namespace latko {
namespace {

/// Re tr R(U) is this combination of Re tr U, |tr U|², Re (tr U)², Re tr U² and tr(U† U) / N. The
/// last is 1, but 0 where there is no link.
using Character = Array<double, 5>;

Character character_of(Representation rep, Group group) {
  const int n = group.colors();
  const double dimension = dimension_of(rep, group);
  if (rep == Representation::fundamental) return {1};
  if (rep == Representation::adjoint && group.is_special_unitary()) return {0, 1, 0, 0, -1};
  // The adjoint of a symplectic group is its symmetric representation.
  const double sign = rep == Representation::antisymmetric ? -1 : 1;
  return {0, 0, 0.5, sign / 2, dimension - n * (n + sign) / 2};
}

/// Vectors 0 to 3 are the links, and the other six the plaquettes.
template <int N>
std::array<double, 2> sum_characters(const GaugeField& gauge, const Character& weights) {
  const SiteReader<site::ColorMatrix<N>> u(gauge, 1);
  return sum_over_sites(
      {"characters", 2 * detail::product_flops(N)}, {gauge.geometry(), 10}, LATKO_SITE(x) {
        const bool is_link = x.vector < kDimensions;
        const int mu = x.vector % kDimensions;
        const int nu = (mu + x.vector / kDimensions) % kDimensions;
        detail::PathWalker<detail::ReadLinks<N>> walker{{u, x}};
        const auto m =
            walker.walk(is_link ? 1 : 4, [&](int i) { return 2 * (i % 2 == 0 ? mu : nu) + i / 2; });
        const site::Complex t = trace(m);
        const site::Real sum = weights[0] * t.re + weights[1] * real_dot(t, t) +
                               weights[2] * (t * t).re + weights[3] * real_dot(adjoint(m), m) +
                               weights[4] / N * real_dot(m, m);
        return Array<site::Real, 2>{is_link ? site::Real{} : sum, is_link ? sum : site::Real{}};
      });
}

}  // namespace

MeanCharacters mean_characters(const GaugeField& gauge, Representation rep) {
  const auto sums = detail::with_colors(gauge.colors(), [&](auto n) {
    return sum_characters<n>(gauge, character_of(rep, gauge.group()));
  });
  const auto traces =
      static_cast<double>(gauge.geometry().volume() * dimension_of(rep, gauge.group()));
  return {sums[0] / (6 * traces), sums[1] / (kDimensions * traces)};
}

}  // namespace latko
