#pragma once

#include <latko/core/site_algebra.hpp>

namespace latko::detail {

/// |U U† − 1|² + |last row − that of an SU(N) matrix|². `one` is zero in empty lanes.
template <class V, int N>
LATKO_INLINE V squared_distance_from_group(const ColorMatrix<V, N>& u, const V& one) {
  auto excess = gram(u);
  add_to_diagonal(excess, -one);
  auto row = last_row(u);
  row -= one * u[N - 1];
  return real_dot(excess, excess) + real_dot(row, row);
}

}  // namespace latko::detail
