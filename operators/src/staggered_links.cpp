#include "staggered_links.hpp"

#include <algorithm>
#include <cmath>

#include <latko/comms/padded_field.hpp>
#include <latko/core/detail/site_loop.hpp>
#include <latko/core/detail/transfer.hpp>

namespace latko::detail {
namespace {

using Link = ColorMatrix<double, 3>;
using V = Lanes<double>;

constexpr int kWholeReals = WholeLinks::kReals<double>;

/// Stores a link whole or as PhaseLinks, as the field's reals say.
template <class T>
LATKO_INLINE void store_link(const FieldAccess<T>& out, const Work& work, const Link& u) {
  if (out.reals == kWholeReals) {
    out.store(work.site, work.member, u);
    return;
  }
  Array<double, PhaseLinks::kReals<T>> stored{};
  LATKO_UNROLL
  for (int i = 0; i < 12; ++i) stored[i] = real_at(u, i);
  const Complex<double> phase = determinant(u);
  stored[12] = std::tan(std::atan2(phase.im, phase.re) / 4);
  out.store(work.site, work.member, stored);
}

struct GatherLinks {
  FieldAccess<double> out;
  FieldAccess<double> padded;
  SiteLayout layout;
  SiteLayout padded_layout;
  Coordinate margin;
  Coordinate origin;
  Coordinate size;
  Array<Complex<double>, kDimensions> boundary;
  int steps;
  double factor;

  LATKO_INLINE void operator()(const Work& work) const {
    const int mu = work.member / 2;
    const bool forward = work.member % 2 == 0;
    const Coordinate local = layout.coordinate(work.site);
    const Coordinate from = shifted(local + margin, mu, forward ? 0 : -steps, padded_layout.extent);
    const auto link = padded.load<Link>(padded_layout.site_at(from), mu);

    const Coordinate x = origin + local;
    int exponent = forward ? 0 : 1;
    int crossings = 0;
    LATKO_UNROLL
    for (int nu = 0; nu < kDimensions; ++nu) {
      if (mu != kTime && (nu < mu || nu == kTime)) exponent += x[nu];
      if (nu == mu) crossings = ((forward ? x[nu] : size[nu] - 1 - x[nu]) + steps) / size[nu];
    }
    Complex<double> phase{exponent % 2 == 0 ? factor : -factor, 0};
    for (int i = 0; i < crossings; ++i)
      phase = phase * (forward ? boundary[mu] : conj(boundary[mu]));
    store_link(out, work, phase * (forward ? link : adjoint(link)));
  }
};

template <class T>
struct ConvertLinks {
  FieldAccess<T> out;
  FieldAccess<double> in;
  double factor;

  LATKO_INLINE void operator()(const Work& work) const {
    if (in.reals == kWholeReals) {
      store_link(out, work, scaled(factor, in.load<Link>(work.site, work.member)));
      return;
    }
    const auto exact = in.load<Array<double, PhaseLinks::kReals<double>>>(work.site, work.member);
    Array<double, PhaseLinks::kReals<T>> stored{};
    LATKO_UNROLL
    for (int i = 0; i < PhaseLinks::kReals<double>; ++i) stored[i] = exact[i];
    out.store(work.site, work.member, stored);
  }
};

/// The trace and the squared norm of X X† / size² − 1.
struct ExcessOverUnitary {
  FieldAccess<double> links;
  double size;
  int lanes;

  LATKO_INLINE Array<V, 2> operator()(const Work& work) const {
    auto excess =
        gram(scaled(broadcast<V>(1 / size), links.load<ColorMatrix<V, 3>>(work.site, work.member)));
    add_to_diagonal(excess, -ones_in_lanes<V>(lanes));
    return {trace(excess).re, real_dot(excess, excess)};
  }
};

struct LargestReal {
  FieldAccess<double> links;
  int* hundredths;  // of its binary logarithm, rounded up, and counted from `kLowest`

  static constexpr double kLowest = -1100;

  LATKO_INLINE void operator()(const Work& work) const {
    const auto link = links.load<Link>(work.site, work.member);
    double largest = 1e-300;
    LATKO_UNROLL
    for (int i = 0; i < kWholeReals; ++i) largest = std::fmax(largest, std::fabs(real_at(link, i)));
    const int level = static_cast<int>(100 * (std::log2(largest) - kLowest)) + 1;
    if (level > *hundredths) Kokkos::atomic_fetch_max(hundredths, level);
  }
};

/// At most 1% above the largest real of any link.
double bound_on(const Field<double>& links) {
  const Communicator& ranks = links.geometry().communicator();
  const Buffer result(ranks, "largest real", sizeof(int));
  for_each_site<double>({"largest real", 0, links.local_bytes()}, links.sites(),
                        LargestReal{links.access(), result.data<int>()});
  int hundredths = 0;
  copy_bytes(Route::device_to_host, &hundredths, result.data(), sizeof hundredths);
  return std::exp2(ranks.max(hundredths) / 100 + LargestReal::kLowest);
}

/// The root of the mean of tr(X† X) / 3.
double mean_size(const Field<double>& links, const Geometry& geometry) {
  require_shape("a staggered operator, which is for SU(3),", links, geometry, link_shape(3));
  const double norm = mean_link_norm(links);
  require(std::isfinite(norm), "the links hold a number that is not finite");
  return std::sqrt(norm);
}

/// Rids `size` of the rounding of its long sum, and returns the links' distance from size × U(3).
double fit_to_unitary(double& size, const Field<double>& links) {
  const Geometry& geometry = links.geometry();
  const auto sums = sum_over_sites<V, 2>(
      geometry.reduction(), {"group distance", 8 * links.local_reals(), links.local_bytes()},
      links.sites(), ExcessOverUnitary{links.access(), size, geometry.layout().lanes});
  const auto count = static_cast<double>(kDimensions * geometry.volume());
  const double mean = sums[0] / (3 * count);
  size *= std::sqrt(1 + mean);
  return std::sqrt(std::max(sums[1] / count - 3 * mean * mean, 0.0));
}

DirectedLinks<double> gather(const Field<double>& links, int steps, const BoundaryPhases& boundary,
                             int reals, double scale) {
  const Geometry& geometry = links.geometry();
  Array<Complex<double>, kDimensions> phases{};
  for (int mu = 0; mu < kDimensions; ++mu) phases[mu] = {boundary[mu].real(), boundary[mu].imag()};
  const PaddedField padded(links, steps);
  const Field<double> field(geometry, {reals, kDirections}, "hop links");
  for_each_site<double>({"hop links", 0, links.local_bytes() + field.local_bytes()}, field.sites(),
                        GatherLinks{field.access(), padded.field().access(), geometry.layout(),
                                    padded.field().geometry().layout(), padded.margin(),
                                    geometry.origin(), geometry.size(), phases, steps, 1 / scale});
  return {field, scale};
}

}  // namespace

StaggeredHopLinks::StaggeredHopLinks(const StaggeredLinks& links, const HopOptions& options)
    : recon_(options.recon) {
  require(options.rep == Representation::fundamental,
          "staggered fermions are in the fundamental representation only");
  require(recon_ != Recon::two_rows, "recon 12 is for Wilson-type fermions; use 13 or 18");
  const Geometry& geometry = links.one_hop.geometry();
  const bool has_far = !links.three_hop.empty();
  const Field<double>& furthest = has_far ? links.three_hop : links.one_hop;
  size_ = mean_size(links.one_hop, geometry);
  if (has_far) size_ = mean_size(furthest, geometry);
  distance_ = size_ > 0 ? fit_to_unitary(size_, furthest) : 1;
  for (const std::complex<double>& phase : options.boundary) {
    require(std::isfinite(std::abs(phase)), "a boundary phase is not a finite number");
    distance_ = std::max(distance_, std::abs(std::norm(phase) - 1));
  }
  require(recon_ != Recon::two_rows_and_phase || distance_ < kSinglePrecisionDistance,
          "recon 13 needs unitary links and boundary phases of size 1, but these are off by ",
          distance_, "; use recon 18");

  const bool compress = is_compressed(Precision::float64);
  (has_far ? far : near) =
      gather(furthest, has_far ? 3 : 1, options.boundary,
             compress ? PhaseLinks::kReals<double> : kWholeReals, compress ? size_ : 1);
  if (has_far) near = gather(links.one_hop, 1, options.boundary, kWholeReals, 1);
}

bool StaggeredHopLinks::is_compressed(Precision precision) const {
  return recon_ == Recon::two_rows_and_phase ||
         (recon_ == Recon::automatic && is_worth_compressing(distance_, precision));
}

template <class T>
DirectedLinks<T> StaggeredHopLinks::in_precision(int steps) const {
  const DirectedLinks<double>& exact = steps == 1 ? near : far;
  if constexpr (std::is_same_v<T, double>) {
    return exact;
  } else {
    if (exact.field.empty()) return {};
    using Stored = LinkStorage<T>;
    const bool compress = steps == reach() && is_compressed(kPrecisionOf<T>);
    double scale = compress ? size_ : 1;
    if (!compress && std::is_same_v<T, Half>) scale = bound_on(exact.field);
    const Field<Stored> field(exact.field.geometry(),
                              {compress ? PhaseLinks::kReals<Stored> : kWholeReals, kDirections},
                              "hop links");
    for_each_site<double>(
        {"convert links", 0, field.local_bytes() + exact.local_bytes()}, field.sites(),
        ConvertLinks<Stored>{field.access(), exact.field.access(), exact.scale / scale});
    return {field, scale};
  }
}

template DirectedLinks<Half> StaggeredHopLinks::in_precision<Half>(int) const;
template DirectedLinks<float> StaggeredHopLinks::in_precision<float>(int) const;
template DirectedLinks<double> StaggeredHopLinks::in_precision<double>(int) const;

}  // namespace latko::detail
