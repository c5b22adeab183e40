#include <latko/operators/gauge/gauge_loops.hpp>

#include <latko/comms/site_kernel.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/io/plaquette.hpp>

#include "force_sink.hpp"
#include "path_walker.hpp"
#include "smearing/smearing_passes.hpp"

namespace latko {
namespace {

using detail::kDirections;
using detail::LinkRef;
using detail::plane_member;
using detail::StaplePass;
using detail::Work;
using V = Lanes<double>;

/// Each loop goes out by three steps, and comes back by their opposites in the same order.
struct LoopList {
  Array<Array<int, 3>, 16> steps_out{};
  int count = 0;

  void add(const Array<int, 3>& steps) { steps_out[count++] = steps; }
};

LoopList rectangles() {
  LoopList list;
  detail::for_each_plane([&](int mu, int nu) { list.add({2 * mu, 2 * mu, 2 * nu}); });
  return list;
}

LoopList twisted_loops() {
  LoopList list;
  detail::for_each_plane([&](int mu, int nu) {
    for (int rho = nu + 1; mu < nu && rho < kDimensions; ++rho) {
      for (int signs = 0; signs < 4; ++signs)
        list.add({2 * mu, 2 * nu + signs / 2, 2 * rho + signs % 2});
    }
  });
  return list;
}

/// The mean of Re tr / N.
template <int N>
double mean_of_loops(const GaugeField& gauge, const LoopList& loops,
                     const std::shared_ptr<detail::Ghosts>& buffers) {
  const SiteReader<site::ColorMatrix<N>> u(gauge.links(), 2, buffers);
  const double sum = sum_over_sites(
      {"wilson loops", 4 * detail::product_flops(N)}, {gauge.geometry(), loops.count},
      LATKO_SITE(x) {
        const auto& steps = loops.steps_out[x.vector];
        detail::PathWalker<detail::ReadLinks<N>> walker{{u, x}};
        const auto out = walker.walk(3, [&](int i) { return steps[i]; });
        const auto back = walker.walk(3, [&](int i) { return steps[i] ^ 1; });
        return real_dot(adjoint(out), back);
      });
  return sum / static_cast<double>(gauge.geometry().volume() * loops.count * N);
}

/// The 24 paths ρ, ν, μ, −ρ, −ν that close a twisted loop with the link along μ.
template <int N>
struct TwistedStaples {
  detail::SiteLayout layout;
  detail::FieldAccess<double> links;
  detail::ForceSink sink;

  LATKO_INLINE void operator()(const Work& work) const {
    const int mu = work.member;
    detail::PathWalker<detail::PeriodicLinks<N>> walker{{layout, links, work.site}};
    ColorMatrix<V, N> sum{};
    LATKO_UNROLL_BY(1)
    for (int pair = 0; pair < kDirections * kDirections; ++pair) {
      const int rho = pair / kDirections;
      const int nu = pair % kDirections;
      if (rho / 2 == mu || nu / 2 == mu || nu / 2 == rho / 2) continue;
      walker.go_home();
      const auto start = walker.walk(
          4, [&](int i) { return i < 2 ? (i == 0 ? rho : nu) : (i == 2 ? 2 * mu : rho ^ 1); });
      add_product(sum, start, walker.step(nu ^ 1));
    }
    sink.put(work, sum);
  }
};

/// A rectangle's staple is a plaquette's, with a staple T in place of one of its links. The paths
/// that then step back on themselves give a multiple of the link, which exerts no force.
StaplePass rectangle_pass(const Loops& weights) {
  StaplePass pass("rectangle force");
  for (int mu = 0; mu < kDimensions; ++mu) {
    pass.begin(mu);
    for (int nu = 0; nu < kDimensions; ++nu) {
      if (nu == mu) continue;
      const LinkRef side{0, nu};
      const LinkRef middle{0, mu};
      const LinkRef long_side{1, plane_member(nu, mu)};
      const LinkRef long_middle{1, plane_member(mu, nu)};
      pass.add_link(weights.plaquette, long_middle);
      pass.add_staples(weights.rectangle, nu, long_side, middle, side);
      pass.add_staples(weights.rectangle, nu, side, middle, long_side);
      pass.add_staples(weights.rectangle, nu, side, long_middle, side);
    }
  }
  return pass;
}

}  // namespace

Loops GaugeLoops::means(const GaugeField& gauge, const Loops& wanted) {
  const auto mean = [&](const LoopList& loops) {
    return detail::with_colors(gauge.colors(),
                               [&](auto n) { return mean_of_loops<n>(gauge, loops, ghosts_); });
  };
  if (!ghosts_) ghosts_ = std::make_shared<detail::Ghosts>();
  return {wanted.plaquette != 0 ? plaquette(gauge.links(), 1, ghosts_) : 0,
          wanted.rectangle != 0 ? mean(rectangles()) : 0,
          wanted.twisted != 0 ? mean(twisted_loops()) : 0};
}

void GaugeLoops::add_derivative(const ForceTarget& target, const GaugeField& gauge,
                                const Loops& weights) {
  const Field<double> u = ghost_padding_.pad(0, gauge.links());
  ghost_padding_.collect(target.times(1.0 / gauge.colors()), [&](const ForceTarget& sum) {
    if (weights.rectangle == 0) {
      detail::plaquette_pass().run(sum.times(weights.plaquette), {u});
    } else {
      const Field<double> staples =
          staples_.get(u.geometry(), {u.shape().reals, detail::kOrderedPlanes});
      PathCoefficients staples_alone{};
      staples_alone.seven_link = 1;
      detail::inner_pass(staples_alone).run(staples, {u});
      rectangle_pass(weights).run(sum, {u, staples});
    }
    if (weights.twisted == 0) return;
    const detail::SiteRange range = detail::stencil_range(u, u.local_bytes());
    detail::with_colors(gauge.colors(), [&](auto n) {
      detail::for_each_site<V>(
          {"twisted force", range.sites() * kDimensions * 24 * 4 * detail::product_flops(n),
           u.local_bytes() + detail::bytes_of(sum, true)},
          range,
          TwistedStaples<n>{
              u.geometry().layout(), u.access(), {sum.times(weights.twisted), u.geometry(), n}});
    });
  });
}

}  // namespace latko
