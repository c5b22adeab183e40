// The links as a hop reads them: on each site, one for each of the eight directions, the backward
// ones already conjugated, and all with their boundary phases. A hop then streams through its own
// checkerboard's links once, and needs no halo for them.
#pragma once

#include <latko/core/gauge_field.hpp>
#include <latko/operators/hop_options.hpp>

namespace latko::detail {

/// The first `rows` rows of each link.
template <class T>
Field<T> make_hop_links(const GaugeField& gauge, const BoundaryPhases& boundary, int rows);

/// A link φ U rebuilt from two rows gets conj(φ)² times the last row of U, so that row lacks the
/// factor φ / conj(φ)². These are those factors, for steps that leave this rank's block.
Array<Complex<double>, kDirections> last_row_factors(const Geometry& geometry,
                                                     const BoundaryPhases& boundary);

/// A storage format of links: N colours, of which Rows rows are stored.
template <int N, int Rows>
struct LinkFormat {
  static constexpr int kColors = N;
  static constexpr int kReals = 2 * N * Rows;
  static constexpr bool kRebuildsLastRow = Rows < N;

  template <class V, class T>
  LATKO_INLINE static ColorMatrix<V, N> load(const FieldAccess<T>& links, const Site& site,
                                             int direction) {
    const auto stored =
        links.template load<Array<ColorVector<V, N>, Rows>, Reuse::none>(site, direction);
    ColorMatrix<V, N> u;
    LATKO_UNROLL
    for (int row = 0; row < Rows; ++row) u[row] = stored[row];
    if constexpr (kRebuildsLastRow) u[N - 1] = last_row(u);
    return u;
  }
};

using Su3Whole = LinkFormat<3, 3>;
using Su3TwoRows = LinkFormat<3, 2>;
using Su2Whole = LinkFormat<2, 2>;

}  // namespace latko::detail
