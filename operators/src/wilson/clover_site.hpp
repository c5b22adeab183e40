// The clover term on one site, in the storage order of clover_term.hpp.
#pragma once

#include <latko/core/detail/lattice/field_access.hpp>

namespace latko::detail {

/// A block is read and written in chunks of this many reals, as it may not fit in registers.
inline constexpr int kCloverChunk = 4;

LATKO_INLINE constexpr int clover_reals(int colors) { return 8 * colors * colors; }

/// Reads the reals of a site's blocks in rising order.
template <class V, class T>
struct CloverReader {
  const FieldAccess<T>& chunks;
  const Site& site;
  Array<V, kCloverChunk> chunk;

  LATKO_INLINE V next(int index) {
    if (index % kCloverChunk == 0)
      chunk = chunks.template load<decltype(chunk)>(site, index / kCloverChunk);
    return chunk[index % kCloverChunk];
  }
};

/// y += A x
template <class V, int N, class T>
LATKO_INLINE void add_clover_product(Spinor<V, N>& y, const FieldAccess<T>& chunks,
                                     const Site& site, const Spinor<V, N>& x) {
  constexpr int kSize = 2 * N;
  CloverReader<V, T> reader{chunks, site, {}};
  LATKO_UNROLL
  for (int row = 0; row < 2 * kSize; ++row) {
    const int i = row % kSize;
    const int first = row / kSize * kSize * kSize + i * i;
    Complex<V>& y_row = y[row / N][row % N];
    const Complex<V>& x_row = x[row / N][row % N];
    LATKO_UNROLL
    for (int j = 0; j < kSize - 1; ++j) {
      if (j >= i) continue;
      const int column = row - i + j;
      const Complex<V> a{reader.next(first + 2 * j), reader.next(first + 2 * j + 1)};
      Complex<V>& y_column = y[column / N][column % N];
      y_row = multiply_add(a, x[column / N][column % N], y_row);
      y_column = multiply_add(conj(a), x_row, y_column);
    }
    y_row += reader.next(first + 2 * i) * x_row;
  }
}

}  // namespace latko::detail
