// The links as a hop reads them: on each site, one for each of the eight directions, the backward
// ones already conjugated. A hop then streams through its own checkerboard's links once, and needs
// no halo for them. Complex links include their boundary phases.
#pragma once

#include <latko/operators/detail/gauge/margins.hpp>
#include <latko/operators/hop/hop_options.hpp>

namespace latko::detail {

template <class T>
using LinkStorage = std::conditional_t<std::is_same_v<T, Half>, UnitHalf, T>;

// Links that were stored in single precision are this close to their group. Rebuilding a row of
// those changes the operator by as much, so it is allowed, but never chosen for double precision.
inline constexpr double kSinglePrecisionDistance = 1e-5;
inline constexpr double kDoublePrecisionDistance = 2e-14;

/// A CPU is short of arithmetic as soon as it is short of bandwidth.
constexpr bool is_worth_compressing(double distance, Precision precision) {
  return kOnGpu && distance < (precision == Precision::float64 ? kDoublePrecisionDistance
                                                               : kSinglePrecisionDistance);
}

/// The links in double precision, from which those of the other precisions are made.
struct HopLinks {
  HopOptions options;
  int group;        // N of SU(N)
  double distance;  // from the group
  Field<double> field;

  HopLinks(const GaugeField& gauge, const HopOptions& hop_options);

  /// Takes new links in place. `margins` must be one site deep.
  void update(const GaugeField& gauge, Margins& margins);

  int colors() const { return dimension_of(options.rep, group); }

  /// The reals stored for a link in a precision.
  int reals(Precision precision) const;

  /// Whether no entry is larger than 1, as UnitHalf needs.
  bool is_bounded() const;

  /// A new field, or in double precision this one.
  template <class T>
  Field<LinkStorage<T>> in_precision() const;
  /// Brings such a field up to date.
  template <class T>
  void convert(const Field<LinkStorage<T>>& links) const;

  /// What the stored links lack on a step that leaves this rank's block. A real link lacks its
  /// phase φ. A link φ U rebuilt from two rows gets conj(φ)² times the last row of U, so that row
  /// lacks φ / conj(φ)².
  Complex<double> missing_factor(int direction) const;

 private:
  void gather(const GaugeField& gauge, Margins& margins) const;
};

/// Complex links of N colours, of which Rows rows are stored.
template <int N, int Rows>
struct ComplexLinks {
  static constexpr int kColors = N;
  static constexpr int kParts = 1;
  static constexpr int kReals = 2 * N * Rows;
  static constexpr bool kIsReal = false;
  static constexpr bool kRebuildsLastRow = Rows < N;
  static constexpr int kProductFlops = N * (8 * N - 2);

  template <class V, class T>
  LATKO_INLINE static ColorMatrix<V, N> load(const FieldAccess<T>& links, const Site& site,
                                             int direction, int /*part*/ = 0) {
    const auto stored =
        links.template load<Array<ColorVector<V, N>, Rows>, Reuse::none>(site, direction);
    ColorMatrix<V, N> u;
    LATKO_UNROLL
    for (int row = 0; row < Rows; ++row) u[row] = stored[row];
    if constexpr (kRebuildsLastRow) u[N - 1] = last_row(u);
    return u;
  }
};

/// Real links of N colours. Where a whole spinor does not fit in registers, each of `Parts` work
/// items takes some of the rows.
template <int N, int Parts = 1>
struct RealLinks {
  static constexpr int kColors = N;
  static constexpr int kParts = Parts;
  static constexpr int kReals = N * N;
  static constexpr bool kIsReal = true;
  static constexpr bool kRebuildsLastRow = false;
  static constexpr int kProductFlops = N * (4 * N - 2);

  template <class T>
  LATKO_INLINE static FieldAccess<T> in_parts(FieldAccess<T> links) {
    links.members *= Parts;
    return links;
  }

  template <class V, class T>
  LATKO_INLINE static auto load(const FieldAccess<T>& links, const Site& site, int direction,
                                int part) {
    return in_parts(links).template load<Array<Array<V, N>, N / Parts>, Reuse::none>(
        site, direction * Parts + part);
  }
};

using Su3Whole = ComplexLinks<3, 3>;
using Su3TwoRows = ComplexLinks<3, 2>;
using Su2Whole = ComplexLinks<2, 2>;
using Su3Adjoint = RealLinks<8, 2>;
using Su2Adjoint = RealLinks<3>;

}  // namespace latko::detail
