#include <latko/operators/detail/gauge/clover_leaves.hpp>

#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/open_ends.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "gauge/force_sink.hpp"
#include "gauge/path_walker.hpp"

namespace latko::detail {
namespace {

constexpr int kLeaves = 4;

/// A member is the sum of `summed` leaves, in the order of the planes.
template <int N>
struct TakeLeaves {
  using V = Lanes<double>;

  SiteLayout layout;
  FieldAccess<double> out;
  FieldAccess<double> links;
  OpenEnds ends;
  int summed;

  LATKO_INLINE void operator()(const Work& work) const {
    const int first = work.member * summed;
    const int plane = first / kLeaves;
    const int mu = plane < 3 ? 0 : (plane - 1) / 2;
    const int nu = plane + 1 - mu * (5 - mu) / 2;
    PathWalker<PeriodicLinks<N>> walker{{layout, links, work.site}};
    ColorMatrix<V, N> sum{};
    LATKO_UNROLL_BY(1)
    for (int i = first; i < first + summed; ++i) sum += walker.leaf(mu, nu, i % kLeaves);
    out.store(work.site, work.member, (1 - ends.at_end<V>(layout, work.site)) * sum);
  }
};

/// A link U is the first of six plaquettes U b c d, each of which is a leaf at its four corners.
/// With the derivatives B_i with respect to those, it adds to the adjoint of Ū
///
///     ((B₁† b + b B₂†) c + b c B₃†) d + b c d B₀†.
template <int N>
struct LeavesBackward {
  using Link = ColorMatrix<Lanes<double>, N>;

  SiteLayout layout;
  ForceSink sink;
  FieldAccess<double> links;
  FieldAccess<double> bars;
  bool has_each_leaf;  // or one derivative for the four of a plane

  LATKO_INLINE void operator()(const Work& work) const {
    const int mu = work.member;
    PathWalker<PeriodicLinks<N>> walker{{layout, links, work.site}};
    Link sum{};
    LATKO_UNROLL_BY(1)
    for (int side = 0; side < kDirections; ++side) {
      if (side / 2 == mu) continue;
      walker.offset = along(mu, 1);
      Link terms = adjoint_bar(walker, mu, side, 1);
      Link path{};
      LATKO_UNROLL_BY(1)
      for (int corner = 1; corner < kLeaves; ++corner) {
        const Link link = walker.step(direction_at(corner, mu, side));
        terms = terms * link;
        path = corner == 1 ? link : path * link;
        add_product(terms, path, adjoint_bar(walker, mu, side, corner + 1));
      }
      sum += terms;
    }
    sink.put(work, adjoint(sum));
  }

  /// Of the step from a corner of the plaquette that starts along mu, and then turns to `side`.
  LATKO_INLINE static int direction_at(int corner, int mu, int side) {
    return (corner % 2 == 0 ? 2 * mu : side) ^ (corner % kLeaves / 2);
  }

  /// B† at the walker's site. A plaquette that turns the other way is the adjoint of a leaf.
  LATKO_INLINE Link adjoint_bar(const PathWalker<PeriodicLinks<N>>& walker, int mu, int side,
                                int corner) const {
    const int nu = side / 2;
    const int low = mu < nu ? mu : nu;
    const int plane = low * (7 - low) / 2 + (mu + nu - 2 * low) - 1;
    const bool is_leaf = (mu < nu) == (side % 2 == 0);
    const int start = direction_at(is_leaf ? corner : corner + 1, mu, side);
    const int leaf = (start / 2 == low ? 0 : 1) + 2 * (start % 2);
    const auto bar =
        walker.here().template load<Link>(bars, has_each_leaf ? kLeaves * plane + leaf : plane);
    return is_leaf ? adjoint(bar) : bar;
  }
};

}  // namespace

CloverLeaves::CloverLeaves(const Geometry& geometry, Group group, Representation rep)
    : blocks_{dimension_of(rep, group), dimension_of(rep, group), is_real(rep, group)},
      ghost_padding_(geometry, 1) {
  if (rep != Representation::fundamental)
    map_.emplace(geometry.communicator(), group, rep, blocks_);
}

Field<double> CloverLeaves::leaves(const GaugeField& gauge, const Field<double>& padded) {
  const int summed = map_ ? 1 : kLeaves;
  Field<double> result =
      leaves_.get(gauge.geometry(), {padded.shape().reals, kPlanes * kLeaves / summed});
  ghost_padding_.compute(result, [&](const Field<double>& out) {
    const SiteRange range = stencil_range(out, padded.local_bytes());
    with_colors(gauge.colors(), [&](auto n) {
      for_each_site<Lanes<double>>(
          {"clover leaves", range.sites() * kPlanes * kLeaves * 3 * product_flops(n),
           padded.local_bytes() + out.local_bytes()},
          range,
          TakeLeaves<n>{out.geometry().layout(),
                        out.access(),
                        padded.access(),
                        {out.geometry(), gauge.boundary()},
                        summed});
    });
  });
  return result;
}

Field<double> CloverLeaves::sums(const GaugeField& gauge) {
  Field<double> own = leaves(gauge, ghost_padding_.pad(0, gauge.links()));
  if (!map_) return own;
  Field<double> represented = sums_.get(gauge.geometry(), blocks_.shape(kPlanes));
  map_->forward(represented, own);
  return represented;
}

void CloverLeaves::backward(const ForceTarget& target, const GaugeField& gauge,
                            const Field<double>& sums_bar) {
  const Field<double> links = ghost_padding_.pad(0, gauge.links());
  Field<double> bars = sums_bar;
  if (map_) {
    const Field<double> own = leaves(gauge, links);
    bars = leaves_bar_.like(own);
    map_->backward(bars, sums_bar, own);
  }
  bars = ghost_padding_.pad(1, bars);
  ghost_padding_.collect(target, [&](const ForceTarget& sum) {
    const double input_bytes = links.local_bytes() + bars.local_bytes();
    const SiteRange range = stencil_range(links, input_bytes);
    with_colors(gauge.colors(), [&](auto n) {
      for_each_site<Lanes<double>>(
          {"clover force", range.sites() * kDimensions * 6 * 8 * product_flops(n),
           input_bytes + bytes_of(sum, true)},
          range,
          LeavesBackward<n>{links.geometry().layout(),
                            {sum, links.geometry(), n},
                            links.access(),
                            bars.access(),
                            map_.has_value()});
    });
  });
}

}  // namespace latko::detail
