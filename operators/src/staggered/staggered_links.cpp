#include "staggered_links.hpp"

#include <algorithm>
#include <cmath>

#include <latko/core/detail/device/transfer.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "gauge/force_sink.hpp"
#include "hop/link_phases.hpp"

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
  LinkPhases phases;
  int steps;
  double factor;

  LATKO_INLINE void operator()(const Work& work) const {
    const int mu = work.member / 2;
    const bool forward = work.member % 2 == 0;
    const Coordinate local = layout.coordinate(work.site);
    const Coordinate from = shifted(local + margin, mu, forward ? 0 : -steps, padded_layout.extent);
    const auto link = padded.load<Link>(padded_layout.site_at(from), mu);

    const double sign = (forward ? 1 : -1) * phases.staggered_sign(local, mu);
    const Complex<double> phase = sign * factor * phases.of_boundary(local, work.member, steps);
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
      store_link(out, work, factor * in.load<Link>(work.site, work.member));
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
    auto excess = gram(1 / size * links.load<ColorMatrix<V, 3>>(work.site, work.member));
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

}  // namespace

StaggeredHopLinks::StaggeredHopLinks(const StaggeredLinks& links, const HopOptions& options)
    : recon_(options.recon), boundary_(options.boundary) {
  require(options.rep == Representation::fundamental,
          "staggered fermions are in the fundamental representation only");
  require(recon_ != Recon::two_rows, "recon 12 is for Wilson-type fermions; use 13 or 18");
  distance_ = measure(links);
  require(recon_ != Recon::two_rows_and_phase || distance_ < kSinglePrecisionDistance,
          "recon 13 needs unitary links and boundary phases of size 1, but these are off by ",
          distance_, "; use recon 18");

  const Geometry& geometry = links.one_hop.geometry();
  const bool has_far = !links.three_hop.empty();
  const int reals = is_compressed(Precision::float64) ? PhaseLinks::kReals<double> : kWholeReals;
  near.field = Field<double>(geometry, {has_far ? kWholeReals : reals, kDirections}, "hop links");
  if (has_far) far.field = Field<double>(geometry, {reals, kDirections}, "hop links");
  Margins margins(geometry, reach());
  gather(links, margins);
}

void StaggeredHopLinks::update(const StaggeredLinks& links, Margins& margins) {
  require(links.three_hop.empty() == far.field.empty(),
          "an update cannot add or remove the long links");
  const double now = measure(links);
  require(distance_ >= kSinglePrecisionDistance || now < kSinglePrecisionDistance,
          "an operator that was made for unitary links cannot take others; make a new one");
  gather(links, margins);
}

double StaggeredHopLinks::measure(const StaggeredLinks& links) {
  const Geometry& geometry = links.one_hop.geometry();
  const bool has_far = !links.three_hop.empty();
  size_ = mean_size(links.one_hop, geometry);
  if (has_far) size_ = mean_size(links.three_hop, geometry);
  double distance =
      size_ > 0 ? fit_to_unitary(size_, has_far ? links.three_hop : links.one_hop) : 1;
  for (const std::complex<double>& phase : boundary_)
    distance = std::max(distance, std::abs(std::norm(phase) - 1));
  return distance;
}

void StaggeredHopLinks::gather(const StaggeredLinks& links, Margins& margins) {
  for (int steps = 1; steps <= reach(); steps += 2) {
    DirectedLinks<double>& out = steps == 1 ? near : far;
    const Geometry& geometry = out.field.geometry();
    const Field<double> padded = margins.pad(0, steps == 1 ? links.one_hop : links.three_hop);
    out.scale = out.field.shape().reals == kWholeReals ? 1 : size_;
    for_each_site<double>({"hop links", 0, padded.local_bytes() + out.local_bytes()},
                          stencil_range(out.field, padded.local_bytes()),
                          GatherLinks{out.field.access(),
                                      padded.access(),
                                      geometry.layout(),
                                      padded.geometry().layout(),
                                      margins.interior().margin,
                                      {geometry, boundary_},
                                      steps,
                                      1 / out.scale});
  }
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
    const bool compress = steps == reach() && is_compressed(kPrecisionOf<T>);
    const int reals = compress ? PhaseLinks::kReals<LinkStorage<T>> : kWholeReals;
    DirectedLinks<T> links{{exact.field.geometry(), {reals, kDirections}, "hop links"}};
    convert(links, steps);
    return links;
  }
}

template <class T>
void StaggeredHopLinks::convert(DirectedLinks<T>& links, int steps) const {
  const DirectedLinks<double>& exact = steps == 1 ? near : far;
  if constexpr (std::is_same_v<T, double>) {
    links = exact;
  } else if (!exact.field.empty()) {
    const bool compress = links.field.shape().reals != kWholeReals;
    links.scale = compress ? size_ : 1;
    if (!compress && std::is_same_v<T, Half>) links.scale = bound_on(exact.field);
    for_each_site<double>({"convert links", 0, links.local_bytes() + exact.local_bytes()},
                          links.field.sites(),
                          ConvertLinks<LinkStorage<T>>{links.field.access(), exact.field.access(),
                                                       exact.scale / links.scale});
  }
}

#define LATKO_INSTANTIATE(T)                                               \
  template DirectedLinks<T> StaggeredHopLinks::in_precision<T>(int) const; \
  template void StaggeredHopLinks::convert(DirectedLinks<T>&, int) const;
LATKO_INSTANTIATE(Half)
LATKO_INSTANTIATE(float)
LATKO_INSTANTIATE(double)

}  // namespace latko::detail
