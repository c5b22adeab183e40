// Kernels that read many links are bound by the caches, so they compute the last row of each.
#pragma once

#include <latko/core/detail/lattice/displacement.hpp>

namespace latko::detail {

/// The rows of a link that are read. Beyond three colours, the last costs too much to compute.
template <int N>
constexpr int kRowsRead = N <= 3 ? N - 1 : N;

/// An SU(N) matrix, with its last row taken from the others. If it is a product, the compiler drops
/// the work on that row.
template <class V, int N>
LATKO_INLINE ColorMatrix<V, N> from_upper_rows(ColorMatrix<V, N> u) {
  if constexpr (kRowsRead<N> < N) u[N - 1] = last_row(u);
  return u;
}

/// A link at a Site or a Displaced, from a field whose members are single rows.
template <int N, class Where>
LATKO_INLINE auto load_upper_rows(const FieldAccess<double>& rows, const Where& x, int mu) {
  using Row = ColorVector<Lanes<double>, N>;
  ColorMatrix<Lanes<double>, N> u{};
  LATKO_UNROLL
  for (int i = 0; i < kRowsRead<N>; ++i) {
    if constexpr (std::is_same_v<Where, Site>) {
      u[i] = rows.load<Row>(x, N * mu + i);
    } else {
      u[i] = x.template load<Row>(rows, N * mu + i);
    }
  }
  return from_upper_rows(u);
}

}  // namespace latko::detail
