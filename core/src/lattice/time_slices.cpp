#include <latko/core/lattice/time_slices.hpp>

#include <cmath>
#include <map>

#include <latko/core/detail/lattice/scaled_norm.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

namespace latko {
namespace {

using detail::kTileCells;
using detail::require;
using V = Lanes<double>;

/// An item sums some cells of one time of the sub-lattices. Its lanes may lie at several times of
/// the rank's block, and the other ranks' times get zeros.
struct SliceSums {
  static constexpr int kCellsPerItem = kOnGpu ? 1 : 16;
  static constexpr int kParts = kMaxLanes / kWidthOf<V>;

  detail::SiteLayout layout;
  detail::FieldAccess<double> x;  // with a complex number for each member
  detail::PartialSums sums;       // with a member for each vector and global time
  double scale;
  int numbers;  // of a vector on a site
  int slice_cells;
  int first_time;
  int times;

  LATKO_INLINE V sum_of(int vector, int first_cell, int lane) const {
    V sum{};
    if (lane >= layout.lanes) return sum;
    const V factor = broadcast<V>(scale);
    for (int parity = 0; parity < 2; ++parity) {
      const detail::Site site{parity * layout.parity_stride + first_cell, lane};
      for (int i = vector * numbers; i < (vector + 1) * numbers; ++i) {
        const Complex<V> z = factor * x.load<Complex<V>>(site, i);
        sum += real_dot(z, z);
      }
    }
    return sum;
  }

  LATKO_INLINE void operator()(int item) const {
    const int sub_times = layout.sub_extent[kTime];
    const int thread = item % kTileCells;
    const int slot = item / kTileCells % sums.slots;
    const int sub_time = item / kTileCells / sums.slots % sub_times;
    const int vector = item / kTileCells / sums.slots / sub_times;
    const int first = (slot * kTileCells + thread) * kCellsPerItem;
    Array<V, kParts> parts{};
    for (int cell = first; cell < first + kCellsPerItem && cell < slice_cells; ++cell) {
      for (int part = 0; part < kParts; ++part)
        parts[part] += sum_of(vector, sub_time * slice_cells + cell, part * kWidthOf<V>);
    }
    for (int time = sub_time; time < times; time += sub_times) {
      double sum = 0;
      for (int lane = 0; lane < kMaxLanes; ++lane) {
        if (lane < layout.lanes && first_time + layout.lane_origin[lane][kTime] + sub_time == time)
          sum += lane_of(parts[lane / kWidthOf<V>], lane % kWidthOf<V>);
      }
      sum = detail::sum_over_tile(sum);
      if (thread == 0) sums.at(0, vector * times + time, slot) = sum;
    }
  }
};

/// |scale x|², as [vector][time].
Scalars squares_of(const Field<double>& x, double scale) {
  const Geometry& geometry = x.geometry();
  const detail::SiteLayout& layout = geometry.layout();
  const int times = geometry.size()[kTime];
  const int slice_cells = layout.cells / layout.sub_extent[kTime];
  const int slots = (slice_cells - 1) / (kTileCells * SliceSums::kCellsPerItem) + 1;
  const int rows = x.vectors() * times;
  launch({"time slice norms", 3 * x.local_reals(), x.local_bytes()},
         x.vectors() * layout.sub_extent[kTime] * slots * kTileCells,
         SliceSums{layout, x.access().in_chunks(2), geometry.reduction().begin(1, rows, slots),
                   scale, x.shape().slices * x.shape().reals / 2, slice_cells,
                   geometry.origin()[kTime], times});
  const double* totals = geometry.reduction().finish(rows);
  return {totals, totals + rows};
}

void check(const Field<double>& field) {
  require(field.parity() == Parity::all && field.shape().reals % 2 == 0,
          "time slices need a complex field on all sites");
}

}  // namespace

Scalars time_slice_norm2(const Field<double>& x) {
  check(x);
  const Scalars squares = squares_of(x, 1);
  Scalars sums(x.geometry().size()[kTime], 0.0);
  for (std::size_t i = 0; i < squares.size(); ++i) sums[i % sums.size()] += squares[i];
  return sums;
}

std::vector<Scalars> time_slice_norms(const Field<double>& x) {
  check(x);
  const Scalars squares = squares_of(x, 1);
  std::map<double, Scalars> squares_at{{1.0, squares}};  // for each scale that is needed
  std::vector<Scalars> norms(x.vectors());
  for (std::size_t i = 0; i < squares.size(); ++i) {
    const double scale = detail::scale_for(squares[i]);
    if (squares_at.count(scale) == 0) squares_at[scale] = squares_of(x, scale);
    norms[i / x.geometry().size()[kTime]].push_back(std::sqrt(squares_at[scale][i]) / scale);
  }
  return norms;
}

void set_time_slices_zero(const Field<double>& y, int first, int end) {
  check(y);
  const int origin = y.geometry().origin()[kTime];
  const detail::SiteLayout layout = y.geometry().layout();
  const auto access = y.access();
  const double share = static_cast<double>(end - first) / y.geometry().size()[kTime];
  detail::for_each_site<double>(
      {"zero time slices", 0, share * y.local_bytes()}, y.sites(),
      LATKO_LAMBDA(const detail::Work& work) {
        const int time = origin + layout.coordinate(work.site)[kTime];
        if (time < first || time >= end) return;
        for (int i = 0; i < access.reals; ++i) access.element(work.site, work.member, i) = 0;
      });
}

}  // namespace latko
