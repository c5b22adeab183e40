#include <latko/operators/hop/hop_derivative.hpp>

#include <utility>

#include <latko/core/detail/lattice/displacement.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "gauge/force_sink.hpp"
#include "link_formats.hpp"
#include "link_phases.hpp"
#include "wilson/spin_projection.hpp"

namespace latko {
namespace {

using detail::along;
using detail::Displaced;
using detail::FieldAccess;
using detail::Work;
using V = Lanes<double>;

/// As 1 + s γ_μ = h† h for the projection h to half spinors, the link of the representation has the
/// derivative Σ h₋y(x) h₋x(x+μ)† + h₊x(x) h₊y(x+μ)†, times the conjugate of its boundary phase.
/// A member is a block of N × N of those, and goes to a ForceSink or a BlockSink.
template <int N, class Sink>
struct WilsonOuterProducts {
  using Vector = ColorVector<V, N>;

  detail::SiteLayout layout;
  Sink sink;
  FieldAccess<double> y;  // a member is N colours of one spin
  FieldAccess<double> x;
  int spinors;
  int parts;
  detail::LinkPhases phases;

  LATKO_INLINE void operator()(const Work& work) const {
    const int count = std::is_same_v<Sink, detail::ForceSink> ? 1 : parts;
    const int mu = work.member / (count * count);
    const int row = work.member / count % count;
    const int column = work.member % count;
    const detail::CellPosition position = layout.position(work.site.cell);
    const Displaced<V> here(layout, position, work.site.lane, {});
    const Displaced<V> next(layout, position, work.site.lane, along(mu, 1));
    const auto phase = detail::for_each_lane<V>(
        layout, position, work.site,
        [&](const Coordinate& site) { return conj(phases.of_boundary(site, 2 * mu, 1)); });
    ColorMatrix<V, N> sum{};
    for (int first = 0; first < spinors * kSpins * count; first += kSpins * count) {
      LATKO_UNROLL_BY(N < 4 ? 2 : 1)
      for (int a = 0; a < 2; ++a) {
        add_outer_product(sum, phase * half(y, here, first + row, count, mu, a, -1),
                          half(x, next, first + column, count, mu, a, -1));
        add_outer_product(sum, phase * half(x, here, first + row, count, mu, a, 1),
                          half(y, next, first + column, count, mu, a, 1));
      }
    }
    sink.put(work, sum);
  }

  /// Of the spins that are the members `first`, `first` + `stride`, and so on.
  LATKO_INLINE static Vector half(const FieldAccess<double>& field, const Displaced<V>& site,
                                  int first, int stride, int mu, int a, double sign) {
    const Complex<double> turn =
        detail::add_turned<double>({}, sign, detail::quarter_turns(mu, a), {1, 0});
    auto h = site.load<Vector>(field, first + stride * a);
    h +=
        broadcast<V>(turn) * site.load<Vector>(field, first + stride * detail::partner_spin(mu, a));
    return h;
  }
};

/// Sums a block of the derivative with respect to R(U).
template <bool IsReal>
struct BlockSink {
  FieldAccess<double> field;
  double weight;
  bool is_first;

  template <int N>
  LATKO_INLINE void put(const Work& work, const ColorMatrix<V, N>& block) const {
    Array<V, (IsReal ? 1 : 2) * N * N> reals{};
    if (!is_first) reals = field.load<decltype(reals)>(work.site, work.member);
    LATKO_UNROLL
    for (int i = 0; i < kRealsOf<decltype(reals)>; ++i)
      reals[i] += weight * real_at(block, IsReal ? 2 * i : i);
    field.store(work.site, work.member, reals);
  }
};

template <int N, class Sink>
void take_outer_products(const Sink& sink, const Field<double>& out, double out_bytes,
                         const Field<double>& y, const Field<double>& x,
                         const detail::LinkPhases& phases) {
  const double input_bytes = 2 * x.local_bytes();
  const detail::SiteRange range = detail::stencil_range(out, input_bytes);
  detail::for_each_site<V, N == 2 ? 2 : 1>(
      {"wilson force", 16.0 * out.local_reals() * x.members(), input_bytes + out_bytes}, range,
      WilsonOuterProducts<N, Sink>{out.geometry().layout(), sink, y.access().in_chunks(2 * N),
                                   x.access().in_chunks(2 * N), x.members(),
                                   x.shape().reals / (2 * kSpins * N), phases});
}

/// 2 η x(x) x(x + steps μ)† times the conjugate boundary phase, with a minus sign on the even
/// sites.
struct StaggeredOuterProducts {
  using Vector = ColorVector<V, 3>;

  detail::SiteLayout layout;
  detail::ForceSink sink;
  FieldAccess<double> x;
  int vectors;
  int steps;
  detail::LinkPhases phases;

  LATKO_INLINE void operator()(const Work& work) const {
    const int mu = work.member;
    const detail::CellPosition position = layout.position(work.site.cell);
    const Displaced<V, 2> next(layout, position, work.site.lane, along(mu, steps));
    const auto factor =
        detail::for_each_lane<V>(layout, position, work.site, [&](const Coordinate& site) {
          const Coordinate global = phases.origin + site;
          const bool is_even = (global[0] + global[1] + global[2] + global[3]) % 2 == 0;
          return (is_even ? -2 : 2) * phases.staggered_sign(site, mu) *
                 conj(phases.of_boundary(site, 2 * mu, steps));
        });
    ColorMatrix<V, 3> sum{};
    for (int v = 0; v < vectors; ++v)
      add_outer_product(sum, x.load<Vector>(work.site, v), next.load<Vector>(x, v));
    sink.put(work, factor * sum);
  }
};

}  // namespace

void WilsonHopDerivative::add(const ForceTarget& target, const GaugeField& gauge,
                              const Field<double>& y, const Field<double>& x) {
  collect(target, gauge, 1, y, x);
  flush(target, gauge);
}

void WilsonHopDerivative::collect(const ForceTarget& target, const GaugeField& gauge, double weight,
                                  const Field<double>& y, const Field<double>& x) {
  const int colors = dimension_of(options_.rep, gauge.group());
  const FieldShape shape{spinor_shape(colors).reals, x.vectors(), Parity::all, x.shape().slices};
  detail::require_shape("a hop's force", x, gauge.geometry(), shape);
  detail::require_shape("a hop's force", y, gauge.geometry(), shape);
  const Field<double> padded_x = ghost_padding_.pad(0, x);
  const Field<double> padded_y = ghost_padding_.pad(1, y);
  const Geometry& geometry = ghost_padding_.geometry();
  const detail::LinkPhases phases(geometry, options_.boundary, gauge.boundary());
  if (options_.rep == Representation::fundamental) {
    return ghost_padding_.collect(target.times(weight), [&](const ForceTarget& sum) {
      detail::with_colors(colors, [&](auto n) {
        take_outer_products<n>(detail::ForceSink(sum, geometry, colors), sum.field,
                               detail::bytes_of(sum), padded_y, padded_x, phases);
      });
    });
  }
  const detail::MatrixBlocks blocks = detail::blocks_of(options_.rep, gauge.group());
  const Field<double> represented_bar = represented_bar_.get(geometry, blocks.shape(kDimensions));
  detail::with_blocks(colors, blocks.is_real, [&](auto kind) {
    using Links = decltype(kind);
    take_outer_products<Links::kColors>(
        BlockSink<Links::kCode == detail::LinkCode::real>{represented_bar.access(), weight,
                                                          !has_collected_},
        represented_bar, (has_collected_ ? 2 : 1) * represented_bar.local_bytes(), padded_y,
        padded_x, phases);
  });
  has_collected_ = true;
}

void WilsonHopDerivative::flush(const ForceTarget& target, const GaugeField& gauge) {
  if (!std::exchange(has_collected_, false)) return;
  const Geometry& geometry = ghost_padding_.geometry();
  const detail::MatrixBlocks blocks = detail::blocks_of(options_.rep, gauge.group());
  if (!map_) map_.emplace(geometry.communicator(), gauge.group(), options_.rep, blocks);
  const Field<double> represented_bar = represented_bar_.get(geometry, blocks.shape(kDimensions));
  const Field<double> links = ghost_padding_.pad(2, gauge.links());
  const Field<double> links_bar = links_bar_.like(gauge.links());
  ghost_padding_.compute(links_bar, [&](const Field<double>& u_bar) {
    map_->backward(u_bar, represented_bar, links);
  });
  deposit(target, links_bar);
}

void StaggeredHopDerivative::add(const ForceTarget& target, int steps, const Field<double>& x) {
  detail::require(steps == 1 || steps == 3, "staggered links take 1 or 3 steps, not {}", steps);
  detail::require_shape("a hop's force", x, x.geometry(), staggered_shape(x.vectors()));
  const Field<double> padded = ghost_padding_.pad(0, x);
  const Geometry& geometry = ghost_padding_.geometry();
  ghost_padding_.collect(target, [&](const ForceTarget& sum) {
    const detail::SiteRange range = detail::stencil_range(sum.field, padded.local_bytes());
    detail::for_each_site<V>(
        {"staggered force", range.sites() * kDimensions * (72 * x.vectors() + 54),
         padded.local_bytes() + detail::bytes_of(sum)},
        range,
        StaggeredOuterProducts{geometry.layout(),
                               {sum, geometry, 3},
                               padded.access(),
                               x.vectors(),
                               steps,
                               {geometry, boundary_}});
  });
}

}  // namespace latko
