// Runs a site kernel, and sums what it returns over each time slice, in a fixed order.
#pragma once

#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/core/geometry.hpp>

namespace latko::detail {

/// An item sums some cells of one time of the sub-lattices. Its lanes may lie at several times of
/// the rank's block, and the other ranks' times get zeros.
template <class Functor>
struct TimeSliceLoop {
  using V = Lanes<double>;
  using Result = std::invoke_result_t<Functor, Work>;
  static constexpr int kCellsPerItem = kTiled ? 1 : 16;
  static constexpr int kParts = kMaxLanes / kWidthOf<V>;

  Functor functor;
  SiteLayout layout;
  SiteRange range;
  PartialSums sums;  // with a member for each member of the range and global time
  int slice_cells;
  int first_time;
  int times;

  LATKO_INLINE void operator()(int item, Lane thread) const {
    const int sub_times = layout.sub_extent[kTime];
    const int slot = item / kTileCells % sums.slots;
    const int sub_time = item / kTileCells / sums.slots % sub_times;
    const int member = item / kTileCells / sums.slots / sub_times;
    const int first = (slot * kTileCells + thread) * kCellsPerItem;
    Array<Result, kParts> parts{};
    for (int cell = first; cell < first + kCellsPerItem && cell < slice_cells; ++cell)
      add_cell(parts, sub_time * slice_cells + cell, member);
    for (int time = sub_time; time < times; time += sub_times) {
      LATKO_UNROLL
      for (int i = 0; i < kRealsOf<Result>; ++i) {
        double sum = 0;
        for (int lane = 0; lane < kMaxLanes && lane < layout.lanes; ++lane) {
          if (first_time + layout.lane_origin[lane][kTime] + sub_time == time)
            sum += lane_of(real_at(parts[lane / kWidthOf<V>], i), lane % kWidthOf<V>);
        }
        sum = team_sum(sum, thread);
        if (thread == 0) sums.at(i, member * times + time, slot) = sum;
      }
    }
  }

  LATKO_INLINE void add_cell(Array<Result, kParts>& parts, int index, int member) const {
    for (int parity = range.first_parity; parity < range.first_parity + range.parities; ++parity) {
      for (int part = 0; part < kParts && part * kWidthOf<V> < layout.lanes; ++part) {
        const Site site{parity * layout.parity_stride + index, part * kWidthOf<V>};
        parts[part] += functor(Work{site, member, index});
      }
    }
  }
};

/// The sums over all ranks as [sum][member][time], which are valid until the next reduction.
template <class Functor>
const double* sum_over_time_slices(const Geometry& geometry, const KernelInfo& kernel,
                                   const SiteRange& range, const Functor& functor) {
  using Loop = TimeSliceLoop<Functor>;
  const SiteLayout& layout = geometry.layout();
  const int times = geometry.size()[kTime];
  const int slice_cells = layout.cells / layout.sub_extent[kTime];
  const int slots = (slice_cells - 1) / (kTileCells * Loop::kCellsPerItem) + 1;
  const int rows = range.members * times;
  const PartialSums sums = geometry.reduction().begin(kRealsOf<typename Loop::Result>, rows, slots);
  launch_in_teams(kernel, range.members * layout.sub_extent[kTime] * slots * kTileCells,
                  Loop{functor, layout, range, sums, slice_cells, geometry.origin()[kTime], times});
  return geometry.reduction().finish(rows);
}

}  // namespace latko::detail
