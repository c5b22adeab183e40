// Overrelaxation on the transformation g(x), one checkerboard at a time. The links stay as they are
// until the end, so they gather no rounding errors, and only g travels between ranks.

#include <latko/operators/gauge/gauge_fixing.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include <latko/comms/site_kernel.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/runtime/interrupt.hpp>

#include "force_sink.hpp"

namespace latko {
namespace {

constexpr double kLeastTheta = 1e-26;  // rounding leaves about 1e-29
constexpr int kMostFixingSweeps = 10000000;
constexpr int kSweepsBetweenChecks = 10;

/// What the kernels on one checkerboard read and write.
template <int N>
struct FixingBoard {
  using Link = site::ColorMatrix<N>;

  SiteReader<Link> u;
  SiteReader<Link> u_back;  // U_μ(x−μ)†
  SiteReader<Link> g;
  SiteReader<Link> g_near;  // on the other checkerboard
  int axes;

  /// W(x) = Σ_μ U_μ(x) + U_μ(x−μ)†, of the transformed links. Re tr W is all that g(x) changes of
  /// the functional, and TA(W) = Δ.
  LATKO_INLINE Link links_around(const SitePoint& x) const {
    Link sum{};
    LATKO_UNROLL_BY(1)
    for (int mu = 0; mu < axes; ++mu) {
      add_product(sum, u(x, mu), adjoint(g_near(x + mu)));
      add_product(sum, u_back(x, mu), adjoint(g_near(x - mu)));
    }
    return g(x) * sum;
  }

  double flops() const { return (2 * axes + 1) * detail::product_flops(N); }
};

/// The matrix (a b; −b* a*) in the rows and columns i and j.
struct SubgroupRotation {
  site::Complex a;
  site::Complex b;
  int i;
  int j;

  template <int N>
  LATKO_INLINE void apply_to(site::ColorMatrix<N>& m) const {
    const auto upper = a * m[i] + b * m[j];
    m[j] = conj(a) * m[j] - conj(b) * m[i];
    m[i] = upper;
  }
};

/// The R that maximises Re tr R W, but with ω times its angle where that is small. A large angle
/// is stretched less, so that the functional never falls.
template <int N>
LATKO_INLINE SubgroupRotation overrelaxed_rotation(const site::ColorMatrix<N>& w, int i, int j,
                                                   double omega) {
  constexpr double kTiny = 1e-100;  // gives the identity where W is zero
  const site::Complex a = conj(w[i][i]) + w[j][j];
  const site::Complex b = conj(w[j][i]) - w[i][j];
  const site::Real cosine = a.re + kTiny;
  const site::Real cosine2 = cosine * cosine;
  const site::Real sine2 = a.im * a.im + real_dot(b, b);
  const site::Real stretch = (omega * cosine2 + sine2) / (cosine2 + sine2);
  const site::Real scale = 1 / square_root(cosine2 + stretch * stretch * sine2);
  return {{scale * cosine, scale * stretch * a.im}, (scale * stretch) * b, i, j};
}

template <int N>
void relax_board(const FixingBoard<N>& board, const Field<double>& transformation, double omega) {
  const SiteWriter<site::ColorMatrix<N>> out(transformation);
  for_each_site(
      {"gauge fixing", board.flops()}, transformation, LATKO_SITE(x) {
        auto w = board.links_around(x);
        auto g = board.g(x);
        LATKO_UNROLL
        for (int pair = 0; pair < N * N; ++pair) {
          if (pair / N >= pair % N) continue;
          const SubgroupRotation rotation = overrelaxed_rotation(w, pair / N, pair % N, omega);
          rotation.apply_to(w);
          rotation.apply_to(g);
        }
        out(x) = detail::SpecialUnitary<N>::reunitarized(
            g, detail::ones_in_lanes<site::Real>(x.layout->lanes));
      });
}

/// The sums of Re tr W and of tr Δ Δ† on each time slice.
template <int N>
std::vector<std::array<double, 2>> measure_board(const FixingBoard<N>& board, const Sites& sites) {
  return sum_by_time_slice(
      {"gauge condition", board.flops()}, sites, LATKO_SITE(x) {
        const auto w = board.links_around(x);
        const auto divergence = traceless_antihermitian(w);
        return Array<site::Real, 2>{trace(w).re, real_dot(divergence, divergence)};
      });
}

/// U_μ(x) ← g(x) U_μ(x) g(x+μ)†
template <int N>
void transform_board(const FixingBoard<N>& board, const Field<double>& links) {
  const SiteWriter<site::ColorMatrix<N>> out(links);
  for_each_site(
      {"gauge transform", 2 * detail::product_flops(N)}, links, LATKO_SITE(x) {
        out(x) = board.g(x, 0) * board.u(x) * adjoint(board.g_near(x + x.vector, 0));
      });
}

/// Sets g = 1, and gathers the backward links.
template <int N>
void start_fixing(const std::array<Field<double>, 2>& g, const Field<double>& backward_links,
                  const GaugeField& gauge) {
  const SiteReader<site::ColorMatrix<N>> u(gauge, 1);
  const SiteWriter<site::ColorMatrix<N>> u_back(backward_links);
  const SiteWriter<site::ColorMatrix<N>> even(g[0]);
  const SiteWriter<site::ColorMatrix<N>> odd(g[1]);
  for_each_site(
      "fixing start", backward_links, LATKO_SITE(x) {
        u_back(x) = adjoint(u(x - x.vector, x.vector));
        if (x.vector > 0) return;
        site::ColorMatrix<N> one{};
        add_to_diagonal(one, 1);
        even(x) = one;
        odd(x) = one;
      });
}

template <int N>
GaugeFixResult measure_condition(const std::array<FixingBoard<N>, 2>& boards,
                                 const Geometry& geometry) {
  const auto even = measure_board(boards[0], {geometry, 1, Parity::even});
  const auto odd = measure_board(boards[1], {geometry, 1, Parity::odd});
  const auto traces = static_cast<double>(geometry.volume() * N);
  const int axes = boards[0].axes;
  GaugeFixResult result{};
  double worst_slice = 0;
  for (std::size_t t = 0; t < even.size(); ++t) {
    result.functional += (even[t][0] + odd[t][0]) / (2 * axes * traces);
    const double share = (even[t][1] + odd[t][1]) / traces;
    result.theta += share;
    worst_slice = std::max(worst_slice, share * geometry.size()[kTime]);
  }
  detail::require(std::isfinite(result.theta), "gauge fixing met links that are not finite");
  if (axes < kDimensions) result.theta = worst_slice;
  return result;
}

template <int N>
GaugeFixResult fix_by_overrelaxation(const GaugeField& gauge, const GaugeFixing& fixing) {
  using Reader = SiteReader<site::ColorMatrix<N>>;
  const Geometry& geometry = gauge.geometry();
  const int axes = fixing.condition == GaugeCondition::coulomb ? kTime : kDimensions;
  const int reals = link_shape(N).reals;
  const Field<double> backward_links(geometry, {reals, axes}, "backward links");
  // A kernel cannot write the field whose neighbours it reads, so each checkerboard has its own.
  const std::array g{Field<double>(geometry, {reals}, "transformation"),
                     Field<double>(geometry, {reals}, "transformation")};
  start_fixing<N>(g, backward_links, gauge);
  const auto board_on = [&](Parity parity, const Field<double>& own, const Field<double>& other) {
    return FixingBoard<N>{Reader(gauge.links().checkerboard(parity)),
                          Reader(backward_links.checkerboard(parity)),
                          Reader(own.checkerboard(parity)), Reader(other, 1), axes};
  };
  const std::array<FixingBoard<N>, 2> boards{board_on(Parity::even, g[0], g[1]),
                                             board_on(Parity::odd, g[1], g[0])};

  int sweeps = 0;
  GaugeFixResult result = measure_condition<N>(boards, geometry);
  while (result.theta > fixing.tolerance) {
    detail::check_interrupt(geometry.communicator());
    if (sweeps == fixing.max_iterations) {
      throw ConvergenceError(detail::formatted(
          "{} gauge fixing reached theta = {} in {} iterations, and not its tolerance of {}",
          name_of(fixing.condition), result.theta, sweeps, fixing.tolerance));
    }
    const int end = std::min(sweeps + kSweepsBetweenChecks, fixing.max_iterations);
    for (; sweeps < end; ++sweeps) {
      relax_board(boards[0], g[0].even(), fixing.overrelaxation);
      relax_board(boards[1], g[1].odd(), fixing.overrelaxation);
    }
    result = measure_condition<N>(boards, geometry);
  }
  transform_board(boards[0], gauge.links().even());
  transform_board(boards[1], gauge.links().odd());
  result.iterations = sweeps;
  // One slice of an open lattice has no time links.
  if (gauge.is_open() && axes > kTime)
    result.functional /= 1 - 1.0 / (axes * geometry.size()[kTime]);
  return result;
}

}  // namespace

void check_gauge_fixing(const GaugeFixing& fixing) {
  using detail::require;
  require(fixing.tolerance >= kLeastTheta && fixing.tolerance < 1,
          "the tolerance of gauge fixing must be from {} to under 1, not {}", kLeastTheta,
          fixing.tolerance);
  require(fixing.max_iterations >= 1 && fixing.max_iterations <= kMostFixingSweeps,
          "the iterations of gauge fixing must be from 1 to {}, not {}", kMostFixingSweeps,
          fixing.max_iterations);
  require(fixing.overrelaxation >= 1 && fixing.overrelaxation < 2,
          "the overrelaxation of gauge fixing must be from 1 to under 2, not {}",
          fixing.overrelaxation);
}

GaugeFixResult fix_gauge(const GaugeField& gauge, const GaugeFixing& fixing) {
  check_gauge_fixing(fixing);
  detail::require(gauge.group().is_special_unitary(), "gauge fixing is for SU(N), not {}",
                  gauge.group().name());
  return detail::with_colors(gauge.colors(),
                             [&](auto n) { return fix_by_overrelaxation<n>(gauge, fixing); });
}

}  // namespace latko
