#include <latko/operators/gauge/gauge_loops.hpp>

#include <latko/comms/site_kernel.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/io/plaquette.hpp>

#include "force_sink.hpp"
#include "path_walker.hpp"
#include "smearing/smearing_passes.hpp"
#include "upper_rows.hpp"

namespace latko {
namespace {

using detail::along;
using detail::LinkRef;
using detail::plane_member;
using detail::StaplePass;
using detail::Work;
using V = Lanes<double>;

/// Each loop goes out by `length` steps, and comes back by their opposites in the same order.
struct LoopList {
  int length = 3;
  Array<Array<int, 3>, 16> steps_out{};
  Array<int, 16> times{};  // the steps that each takes in time
  int count = 0;

  void add(const Array<int, 3>& steps) {
    for (int i = 0; i < length; ++i) times[count] += steps[i] / 2 == kTime ? 1 : 0;
    steps_out[count++] = steps;
  }

  /// How many there are on the lattice, with their weights.
  double total(const GaugeField& gauge, double end_weight) const {
    const int slices = gauge.geometry().size()[kTime];
    double sum = 0;
    for (int i = 0; i < count; ++i)
      sum += slices - (!gauge.is_open() ? 0 : times[i] > 0 ? times[i] : 2 * (1 - end_weight));
    return sum * static_cast<double>(gauge.geometry().volume()) / slices;
  }
};

LoopList plaquettes() {
  LoopList list{2};
  detail::for_each_plane([&](int mu, int nu) {
    if (mu < nu) list.add({2 * mu, 2 * nu});
  });
  return list;
}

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
double mean_of_loops(const GaugeField& gauge, const LoopList& loops, double end_weight,
                     const std::shared_ptr<detail::Ghosts>& buffers) {
  const SiteReader<site::ColorMatrix<N>> u(gauge.links(), 2, buffers);
  const detail::OpenEnds ends(gauge.geometry(), gauge.boundary());
  const double sum = sum_over_sites(
      {"wilson loops", 4 * detail::product_flops(N)}, {gauge.geometry(), loops.count},
      LATKO_SITE(x) {
        const auto& steps = loops.steps_out[x.vector];
        detail::PathWalker<detail::ReadLinks<N>> walker{{u, x}};
        const auto out = walker.walk(loops.length, [&](int i) { return steps[i]; });
        const auto back = walker.walk(loops.length, [&](int i) { return steps[i] ^ 1; });
        const V is_in_end = loops.times[x.vector] == 0 ? ends.at_end<V>(*x.layout, x.home) : V{};
        return (1 + (end_weight - 1) * is_in_end) * real_dot(adjoint(out), back);
      });
  return sum / (loops.total(gauge, end_weight) * N);
}

/// The 24 paths ρ, ν, μ, −ρ, −ν that close a twisted loop with the link along μ. Those with the
/// same ρ are summed before their first link is multiplied in.
template <int N>
struct TwistedStaples {
  using Link = ColorMatrix<V, N>;

  detail::SiteLayout layout;
  detail::FieldAccess<double> rows;  // of the links, each as a member
  detail::ForceSink sink;

  /// The links around a site.
  struct Around {
    const TwistedStaples& of;
    detail::CellPosition position;
    int lane;

    /// The link of a step along `axis` from `offset`.
    template <int Sign>
    LATKO_INLINE Link step(const Coordinate& offset, int axis) const {
      const detail::Displaced<V> site(of.layout, position, lane,
                                      offset + along(axis, Sign < 0 ? -1 : 0));
      const Link u = detail::load_upper_rows<N>(of.rows, site, axis);
      return Sign < 0 ? adjoint(u) : u;
    }

    template <int RhoSign, int NuSign>
    LATKO_INLINE Link after_rho(int mu, int rho, int nu) const {
      const Coordinate r = along(rho, RhoSign);
      const Coordinate n = along(nu, NuSign);
      const Coordinate m = along(mu, 1);
      return detail::from_upper_rows(step<NuSign>(r, nu) * step<1>(r + n, mu) *
                                     step<-RhoSign>(r + n + m, rho) * step<-NuSign>(n + m, nu));
    }

    template <int RhoSign>
    LATKO_INLINE void add_paths(Link& sum, int mu, int rho) const {
      Link rest{};
      LATKO_UNROLL_BY(1)
      for (int turn = 1; turn < kDimensions; ++turn) {
        const int nu = mu ^ turn;
        if (nu == rho) continue;
        rest += after_rho<RhoSign, 1>(mu, rho, nu);
        rest += after_rho<RhoSign, -1>(mu, rho, nu);
      }
      add_product(sum, step<RhoSign>({}, rho), rest);
    }
  };

  LATKO_INLINE void operator()(const Work& work) const {
    const int mu = work.member;
    const Around around{*this, layout.position(work.site.cell), work.site.lane};
    Link sum{};
    LATKO_UNROLL_BY(1)
    for (int turn = 1; turn < kDimensions; ++turn) {
      around.template add_paths<1>(sum, mu, mu ^ turn);
      around.template add_paths<-1>(sum, mu, mu ^ turn);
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
      pass.add_stored_staples(weights.plaquette, nu, long_middle);
      pass.add_staples(weights.rectangle, nu, long_side, middle, side);
      pass.add_staples(weights.rectangle, nu, side, middle, long_side);
      pass.add_staples(weights.rectangle, nu, side, long_middle, side);
    }
  }
  return pass;
}

}  // namespace

Loops GaugeLoops::counts(const GaugeField& gauge) const {
  return {plaquettes().total(gauge, end_weight_), rectangles().total(gauge, end_weight_),
          twisted_loops().total(gauge, end_weight_)};
}

Loops GaugeLoops::means(const GaugeField& gauge, const Loops& wanted) {
  const auto mean = [&](const LoopList& loops) {
    return detail::with_colors(gauge.colors(), [&](auto n) {
      return mean_of_loops<n>(gauge, loops, end_weight_, ghosts_);
    });
  };
  if (!ghosts_) ghosts_ = std::make_shared<detail::Ghosts>();
  const auto mean_plaquette = [&] {
    return gauge.is_open() ? mean(plaquettes()) : plaquette(gauge.links(), 1, ghosts_);
  };
  return {wanted.plaquette != 0 ? mean_plaquette() : 0,
          wanted.rectangle != 0 ? mean(rectangles()) : 0,
          wanted.twisted != 0 ? mean(twisted_loops()) : 0};
}

void GaugeLoops::add_derivative(const ForceTarget& target, const GaugeField& gauge,
                                const Loops& weights) {
  detail::require(weights.twisted == 0 || !gauge.is_open(),
                  "the force of twisted loops needs periodic time");
  const Field<double> u = ghost_padding_.pad(0, gauge.links());
  const detail::OpenEnds ends(u.geometry(), gauge.boundary());
  ghost_padding_.collect(target.times(1.0 / gauge.colors()), [&](const ForceTarget& sum) {
    if (weights.rectangle == 0) {
      detail::plaquette_pass().weigh_ends(ends, end_weight_).run(sum.times(weights.plaquette), {u});
    } else {
      const Field<double> staples =
          staples_.get(u.geometry(), {u.shape().reals, detail::kOrderedPlanes});
      PathCoefficients staples_alone{};
      staples_alone.seven_link = 1;
      detail::inner_pass(staples_alone).run(staples, {u});
      rectangle_pass(weights).weigh_ends(ends, end_weight_).run(sum, {u, staples});
    }
    if (weights.twisted == 0) return;
    const detail::SiteRange range = detail::stencil_range(u, u.local_bytes());
    detail::with_colors(gauge.colors(), [&](auto n) {
      detail::for_each_site<V>(
          {"twisted force", range.sites() * kDimensions * (24 * 3 + 6) * detail::product_flops(n),
           u.local_bytes() + detail::bytes_of(sum, true)},
          range,
          TwistedStaples<n>{u.geometry().layout(),
                            u.access().in_chunks(2 * n),
                            {sum.times(weights.twisted), u.geometry(), n}});
    });
  });
}

}  // namespace latko
