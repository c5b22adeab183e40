// Runs a site kernel over a range of sites. Members run inside a tile, so they share link loads.
#pragma once

#include <limits>
#include <type_traits>

#include <latko/core/detail/reduction.hpp>
#include <latko/core/detail/site_range.hpp>
#include <latko/core/error.hpp>
#include <latko/core/launch.hpp>

namespace latko::detail {

template <class V, class Functor>
struct SiteLoop {
  Functor functor;
  SiteRange range;
  PartialSums sums;
  FastDivisor members;
  FastDivisor parts;
  int tiles;

  LATKO_INLINE void operator()(int item) const {
    const int thread = item & (kTileCells - 1);
    int slot = static_cast<int>(static_cast<unsigned>(item) / kTileCells);
    Work work{};
    work.member = members.divide(slot);
    int tile = slot;
    if constexpr (kWidthOf<V> < kMaxLanes) work.site.lane = parts.divide(tile) * kWidthOf<V>;
    const int second_parity = tile >= tiles ? 1 : 0;
    work.position = (tile - second_parity * tiles) * kTileCells + thread;
    const bool exists = kTileCells == 1 || work.position < range.cells;
    if (exists) {
      work.site.cell = (range.first_parity + second_parity) * range.parity_stride +
                       (range.list == nullptr ? work.position : range.list[work.position]);
    }

    using Result = decltype(functor(work));
    if constexpr (std::is_void_v<Result>) {
      if (exists) functor(work);
    } else {
      Result terms{};
      if (exists) terms = functor(work);
      if (sums.data == nullptr) return;
      LATKO_UNROLL
      for (int i = 0; i < kRealsOf<Result>; ++i) {
        const double sum = sum_over_tile(sum_lanes(real_at(terms, i)));
        if (thread == 0) sums.at(i, work.member, slot) = sum;
      }
    }
  }
};

/// Calls `functor(Work)` with the sites taken as many at a time as V has lanes. If the functor
/// returns a V or an Array of them, these are added into `sums`.
template <class V, int ResidentGroups = 1, class Functor>
void for_each_site(const KernelInfo& kernel, const SiteRange& range, const Functor& functor,
                   const PartialSums& sums = {}) {
  const std::int64_t items = std::int64_t{range.slots<V>()} * range.members * kTileCells;
  require(items <= std::numeric_limits<int>::max() - LaunchShape::kLargest, "kernel '",
          kernel.label, "' has too many sites times vectors for one rank; use more ranks");
  launch<ResidentGroups>(kernel, static_cast<int>(items),
                         SiteLoop<V, Functor>{functor, range, sums, FastDivisor(range.members),
                                              FastDivisor(range.parts<V>()), range.tiles()});
}

/// The sums over sites, members and ranks of the `Sums` terms that the functor returns.
template <class V, int Sums, class Functor>
Array<double, Sums> sum_over_sites(Reduction& reduction, const KernelInfo& kernel,
                                   const SiteRange& range, const Functor& functor) {
  for_each_site<V>(kernel, range, functor, reduction.begin(Sums, range.members, range.slots<V>()));
  const double* totals = reduction.finish(1);
  Array<double, Sums> result{};
  for (int i = 0; i < Sums; ++i) result[i] = totals[i];
  return result;
}

}  // namespace latko::detail
