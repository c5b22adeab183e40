// The links as a staggered hop reads them: like those of hop_links.hpp, eight on each site. They
// hold the staggered and boundary phases, and the minus sign of the backward hops.
#pragma once

#include <latko/operators/staggered/staggered_hop.hpp>

#include "wilson/hop_links.hpp"

namespace latko::detail {

/// The true links are `scale` times the stored ones.
template <class T>
struct DirectedLinks {
  Field<LinkStorage<T>> field = {};  // empty if there are none
  double scale = 1;

  double local_bytes() const { return field.empty() ? 0 : field.local_bytes(); }
};

/// The links in double precision, from which those of the other precisions are made.
struct StaggeredHopLinks {
  DirectedLinks<double> near;
  DirectedLinks<double> far;

  StaggeredHopLinks(const StaggeredLinks& links, const HopOptions& options);

  /// Takes new links in place. `margins` must be as deep as the reach.
  void update(const StaggeredLinks& links, Margins& margins);

  int reach() const { return far.field.empty() ? 1 : 3; }

  /// Whether the links that hop furthest are compressed in a precision.
  bool is_compressed(Precision precision) const;

  /// Those of 1 or 3 steps.
  template <class T>
  DirectedLinks<T> in_precision(int steps) const;
  /// Brings those up to date.
  template <class T>
  void convert(DirectedLinks<T>& links, int steps) const;

 private:
  /// Sets `size_`, and returns the distance.
  double measure(const StaggeredLinks& links);
  void gather(const StaggeredLinks& links, Margins& margins);

  Recon recon_;
  BoundaryPhases boundary_;
  // The links that hop furthest are within `distance_` of `size_` times U(3).
  double size_ = 0;
  double distance_ = 0;
};

struct WholeLinks {
  template <class T>
  static constexpr int kReals = 18;

  template <class V, class T>
  LATKO_INLINE static ColorVector<V, 3> multiply(const FieldAccess<T>& links, const Site& site,
                                                 int direction, const ColorVector<V, 3>& x) {
    return Su3Whole::load<V>(links, site, direction) * x;
  }
};

/// A U(3) link as two rows and t = tan(θ / 4), θ being the phase of its determinant. That is at
/// most 1 in size, and gives exp(iθ) = ((1 + it) / (1 − it))² with no trigonometric function.
struct PhaseLinks {
  /// 16-bit numbers come in pairs.
  template <class T>
  static constexpr int kReals = std::is_floating_point_v<T> ? 13 : 14;

  template <class V, class T>
  LATKO_INLINE static ColorVector<V, 3> multiply(const FieldAccess<T>& links, const Site& site,
                                                 int direction, const ColorVector<V, 3>& x) {
    const auto stored = links.template load<Array<V, kReals<T>>, Reuse::none>(site, direction);
    ColorMatrix<V, 3> u;
    LATKO_UNROLL
    for (int i = 0; i < 12; ++i) real_at(u, i) = stored[i];
    u[2] = last_row(u);
    const V t = stored[12];
    const V twice_inverse = 2 / (1 + t * t);
    const Complex<V> root{twice_inverse - 1, twice_inverse * t};
    ColorVector<V, 3> y = u * x;
    y[2] = root * root * y[2];
    return y;
  }
};

struct NoLinks {};

/// The formats of the one-hop and the three-hop links.
template <class NearFormat, class FarFormat>
struct StaggeredFormat {
  using Near = NearFormat;
  using Far = FarFormat;
  static constexpr int kReach = std::is_same_v<Far, NoLinks> ? 1 : 3;
  static constexpr bool kIsCompressed =
      std::is_same_v<Near, PhaseLinks> || std::is_same_v<Far, PhaseLinks>;
};

using NaiveWhole = StaggeredFormat<WholeLinks, NoLinks>;
using NaivePhase = StaggeredFormat<PhaseLinks, NoLinks>;
using HisqWhole = StaggeredFormat<WholeLinks, WholeLinks>;
using HisqPhase = StaggeredFormat<WholeLinks, PhaseLinks>;

}  // namespace latko::detail
