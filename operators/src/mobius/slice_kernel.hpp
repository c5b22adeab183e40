// The kernel of a SliceMatrix. The matrix is dense: its Ls² work hides behind the memory traffic,
// and unlike a recurrence it lets all slices be done at once.
#pragma once

#include <latko/core/detail/lattice/site_range.hpp>
#include <latko/operators/slice_matrix.hpp>

#include "hop/spinor_output.hpp"

namespace latko::detail {

inline constexpr int kChiralEntries = kMostSlices * kMostSlices;

/// An item is a group of `Rows` rows of one chunk of one vector. Half has one scale for a whole
/// spinor, which is therefore its chunk. The table has `Stride` × `Stride` entries for each
/// chirality.
template <class T, int Rows, int Stride = kMostSlices>
struct MultiplySlices {
  using V = Lanes<RealOf<T>>;
  using Real = RealOf<T>;
  static constexpr int kChiralities = std::is_same_v<T, Half> ? 2 : 1;
  static constexpr int kReals = std::is_same_v<T, Half> ? kRealsOf<Spinor<V, 3>> : 4;
  // A GPU reads the coefficients in whole packs where the rows fill them.
  static constexpr int kPerPack = kPackBytes / static_cast<int>(sizeof(Real));
  static constexpr int kPerLoad = !kTiled                ? 1
                                  : Rows % kPerPack == 0 ? kPerPack
                                  : Rows % 2 == 0        ? 2
                                                         : 1;
  static_assert(Stride % Rows == 0);
  using Chunk = Array<V, kReals>;

  SpinorOutput<T> output;
  const Real* table;
  int rows;
  int columns;
  FastDivisor groups;
  FastDivisor chunks;

  MultiplySlices(const SpinorOutput<T>& whole, const Real* entries, int row_count, int column_count)
      : output(whole.in_chunks(kReals)),
        table(entries),
        rows(row_count),
        columns(column_count),
        groups((rows + Rows - 1) / Rows),
        chunks(whole.out.reals / kReals) {}

  LATKO_INLINE int items_of_vector() const { return groups.divisor() * chunks.divisor(); }

  /// Reads the input in chunks at `from`, where the vectors from `first_vector` on are.
  template <class Stored>
  LATKO_INLINE V multiply(const Site& site, int item, const FieldAccess<Stored>& in,
                          const Site& from, int first_vector = 0) const {
    int vector = item;
    const int first_row = groups.divide(vector) * Rows;
    const int chunk = chunks.divide(vector);
    const int stride = chunks.divisor();
    const Real* entries = table + (2 * chunk >= stride ? Stride * Stride : 0) + first_row;
    Array<Chunk, Rows> y{};
    // Work items that share their input start at different slices, so that their loads overlap.
    int t = first_row < columns ? first_row : 0;
    LATKO_UNROLL_BY(4)
    for (int done = 0; done < columns; ++done, t = t + 1 < columns ? t + 1 : 0) {
      const int offset = t * Stride;
      add_column(y, entries + offset,
                 in.template load<Chunk>(from, (vector * columns + t) * stride + chunk));
    }
    return output.finish_rows(site, ((first_vector + vector) * rows + first_row) * stride + chunk,
                              stride, rows - first_row, y);
  }

  LATKO_INLINE static void add_column(Array<Chunk, Rows>& y, const Real* entries,
                                      const Chunk& psi) {
    constexpr int kChiralReals = kReals / kChiralities;
    LATKO_UNROLL
    for (int chirality = 0; chirality < kChiralities; ++chirality, entries += Stride * Stride) {
      LATKO_UNROLL
      for (int row = 0; row < Rows; row += kPerLoad) {
        const auto c = *reinterpret_cast<const Pack<Real, kPerLoad>*>(entries + row);
        LATKO_UNROLL
        for (int k = 0; k < kPerLoad * kChiralReals; ++k) {
          const int i = chirality * kChiralReals + k % kChiralReals;
          y[row + k / kChiralReals][i] += c.values[k / kChiralReals] * psi[i];
        }
      }
    }
  }
};

}  // namespace latko::detail
