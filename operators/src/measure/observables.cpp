#include <latko/operators/observables.hpp>

#include <latko/comms/detail/exchange/exchange.hpp>
#include <latko/comms/site_kernel.hpp>
#include <latko/core/detail/lattice/group_list.hpp>

#include "gauge/force_sink.hpp"
#include "gauge/path_walker.hpp"

namespace latko {
namespace {

using detail::Work;

/// For each time, the sums of −tr(F F̃), of −tr(F F), and of Re tr C in space and in time. A call
/// takes a plane of x and another axis, with the plane normal to it.
template <int N>
std::vector<std::array<double, 4>> sum_field_strength(const GaugeField& gauge,
                                                      std::shared_ptr<detail::Ghosts> buffers) {
  const SiteReader<site::ColorMatrix<N>> u(gauge.links(), 1, std::move(buffers));
  return sum_by_time_slice(
      {"field strength", 24 * detail::product_flops(N)}, {gauge.geometry(), 3}, LATKO_SITE(x) {
        Array<site::ColorMatrix<N>, 2> f{};
        site::Real spatial{};
        site::Real temporal{};
        for (int dual = 0; dual < 2; ++dual) {
          // The cyclic order of y, z and t gives each pair its sign.
          const int mu = dual == 0 ? 0 : (x.vector + 1) % 3 + 1;
          const int nu = (x.vector + 2 * dual) % 3 + 1;
          detail::PathWalker<detail::ReadLinks<N>> walker{{u, x}};
          site::ColorMatrix<N> c{};
          for (int leaf = 0; leaf < 4; ++leaf) c += walker.leaf(mu, nu, leaf);
          const bool is_temporal = mu == kTime || nu == kTime;
          spatial += is_temporal ? site::Real{} : trace(c).re;
          temporal += is_temporal ? trace(c).re : site::Real{};
          // An index that is not a constant would take f out of a GPU's registers.
          f[0] = f[1];
          f[1] = 0.125 * (c - adjoint(c));
        }
        // For anti-Hermitian matrices, −tr(A B) is their real product.
        return Array<site::Real, 4>{real_dot(f[0], f[1]), real_dot(f, f), spatial, temporal};
      });
}

/// The products of the links along the rank's time lines.
template <int N>
struct MultiplyLines {
  detail::SiteLayout layout;
  detail::FieldAccess<double> links;
  ColorMatrix<double, N>* lines;

  LATKO_INLINE void operator()(int item) const {
    Coordinate x = coordinate_of(item, layout.extent);
    auto product = links.load<ColorMatrix<double, N>>(layout.site_at(x), kTime);
    for (x[kTime] = 1; x[kTime] < layout.extent[kTime]; ++x[kTime])
      product = product * links.load<ColorMatrix<double, N>>(layout.site_at(x), kTime);
    lines[item] = product;
  }
};

/// Joins the lines of all ranks along time, starting with this rank's own. A trace does not mind.
template <int N>
struct TraceLines {
  detail::SiteLayout layout;
  const ColorMatrix<double, N>* lines;
  int count;
  int pieces;

  LATKO_INLINE Array<double, 2> operator()(const Work& work) const {
    const Coordinate x = layout.coordinate(work.site);
    if (x[kTime] != 0) return {};
    const ColorMatrix<double, N>* line = lines + index_of(x, layout.extent);
    auto product = *line;
    for (int piece = 1; piece < pieces; ++piece) product = product * *(line += count);
    return {trace(product).re, trace(product).im};
  }
};

template <int N>
Array<double, 2> sum_polyakov_loops(const Field<double>& links) {
  using Link = ColorMatrix<double, N>;
  const Geometry& geometry = links.geometry();
  const int pieces = geometry.ranks()[kTime];
  const auto count = static_cast<int>(geometry.local_volume() / geometry.local_size()[kTime]);
  std::vector<detail::Message> sends;
  std::vector<detail::Message> receives;
  for (int piece = 0; piece < pieces; ++piece) {
    sends.push_back({geometry.neighbor_rank(kTime, -piece), count * sizeof(Link)});
    receives.push_back({geometry.neighbor_rank(kTime, piece), count * sizeof(Link)});
  }
  detail::Exchange exchange(geometry.communicator(), geometry.halo_path());
  exchange.plan(sends, receives);
  for (int piece = 0; piece < pieces; ++piece) {
    launch({"time lines", links.local_reals() * N, links.local_bytes() / kDimensions}, count,
           MultiplyLines<N>{geometry.layout(), links.access(),
                            exchange.send_buffer<Link>() + std::ptrdiff_t{piece} * count});
  }
  exchange.start();
  exchange.finish();
  return detail::sum_over_sites<double, 2>(
      geometry.reduction(), {"polyakov", 0, 1.0 * pieces * count * sizeof(Link)},
      {geometry.layout(), Parity::all},
      TraceLines<N>{geometry.layout(), exchange.receive_buffer<Link>(), count, pieces});
}

}  // namespace

std::complex<double> polyakov_loop(const GaugeField& gauge) {
  const Geometry& geometry = gauge.geometry();
  const auto sums = detail::with_colors(
      gauge.colors(), [&](auto n) { return sum_polyakov_loops<n>(gauge.links()); });
  const std::int64_t lines = geometry.volume() / geometry.local_size()[kTime];
  return std::complex<double>(sums[0], sums[1]) / static_cast<double>(lines * gauge.colors());
}

FieldStrengthSums field_strength_sums(const GaugeField& gauge,
                                      std::shared_ptr<detail::Ghosts> buffers) {
  const auto sums = detail::with_colors(
      gauge.colors(), [&](auto n) { return sum_field_strength<n>(gauge, buffers); });
  const auto times = static_cast<int>(sums.size());
  const double sites = static_cast<double>(gauge.geometry().volume()) / times;
  const int margin = gauge.is_open() ? times / 4 : 0;
  FieldStrengthSums all{};
  for (int t = 0; t < times; ++t) {
    const auto [charge, energy, spatial, temporal] = sums[t];
    // An end has half of the plaquettes in time, and those within it count half.
    const bool is_end = gauge.is_open() && (t == 0 || t == times - 1);
    const double share = is_end ? 0.5 : 1;
    all.topological_charge +=
        all.slices.topological_charge.emplace_back(is_end ? 0 : charge / (4 * M_PI * M_PI));
    all.slices.energy_density.push_back(is_end ? 0 : energy / sites);
    all.slices.plaquette_energy.push_back(12 * gauge.colors() * share -
                                          (share * spatial + temporal) / (2 * sites));
    if (t < margin || t >= times - margin) continue;
    all.energy_density += all.slices.energy_density[t] / (times - 2 * margin);
    all.plaquette_energy += all.slices.plaquette_energy[t] / (times - 2 * margin);
  }
  return all;
}

}  // namespace latko
