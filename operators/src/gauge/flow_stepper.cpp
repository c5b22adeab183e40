#include <latko/operators/detail/gauge/flow_stepper.hpp>

#include <latko/comms/site_kernel.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/open_ends.hpp>
#include <latko/core/vector_ops.hpp>

#include "exponential.hpp"
#include "force_sink.hpp"
#include "upper_rows.hpp"

namespace latko::detail {
namespace {

using V = Lanes<double>;

/// A traceless anti-Hermitian matrix as its upper triangle, and all but the last of its diagonal.
template <int N>
struct PackedExponent {
  static constexpr int kReals = N * N / 2 * 2;  // N² − 1, in whole complex numbers
  static constexpr int kDiagonal = N * (N - 1);
  using Reals = Array<V, kReals>;

  LATKO_INLINE static Reals pack(const ColorMatrix<V, N>& x) {
    Reals reals{};
    LATKO_UNROLL
    for (int i = 1; i < N; ++i) {
      reals[kDiagonal + i - 1] = x[i - 1][i - 1].im;
      LATKO_UNROLL
      for (int j = 0; j < i; ++j) {
        reals[i * (i - 1) + 2 * j] = x[j][i].re;
        reals[i * (i - 1) + 2 * j + 1] = x[j][i].im;
      }
    }
    return reals;
  }

  LATKO_INLINE static ColorMatrix<V, N> unpack(const Reals& reals) {
    ColorMatrix<V, N> x{};
    LATKO_UNROLL
    for (int i = 1; i < N; ++i) {
      x[i - 1][i - 1].im = reals[kDiagonal + i - 1];
      x[N - 1][N - 1].im -= reals[kDiagonal + i - 1];
      LATKO_UNROLL
      for (int j = 0; j < i; ++j) {
        x[j][i] = {reals[i * (i - 1) + 2 * j], reals[i * (i - 1) + 2 * j + 1]};
        x[i][j] = {-x[j][i].re, x[j][i].im};
      }
    }
    return x;
  }
};

/// A stage's exponent is X = of_last × the last stage's + of_z × the step × Z.
struct StageWeights {
  double of_last;
  double of_z;
  bool is_last;
};

/// U ← exp(X) U. A link's staples read 18 others, which would make the caches the limit, so their
/// last rows are computed and not read.
template <int N>
struct FlowStage {
  using Link = ColorMatrix<V, N>;
  using Packed = PackedExponent<N>;

  SiteLayout layout;
  FieldAccess<double> out;
  FieldAccess<double> rows;  // of the links, each as a member
  FieldAccess<double> last_exponent;
  FieldAccess<double> exponent;
  StageWeights weights;
  OpenEnds ends;

  LATKO_INLINE void operator()(const Work& work) const {
    const int mu = work.member;
    prefetch_own(work.site, mu);
    const Link c = staples(work.site, mu);
    const Link u = link(work.site, mu);
    auto x = weights.of_z * Packed::pack(traceless_antihermitian(c * adjoint(u)));
    if (weights.of_last != 0)
      x += weights.of_last * last_exponent.load<typename Packed::Reals, Reuse::none>(work.site, mu);
    if (!weights.is_last) exponent.store(work.site, mu, x);
    out.store(work.site, mu, from_upper_rows(exponential(Packed::unpack(x)) * u));
  }

  LATKO_INLINE Link staples(const Site& x, int mu) const {
    const CellPosition position = layout.position(x.cell);
    Link sum{};
    LATKO_UNROLL_BY(1)
    for (int turn = 1; turn < kDimensions; ++turn) {
      // The GPU threads of μ and ν then come to their plane together, and share its links in cache.
      const int nu = mu ^ turn;
      prefetch_staples(x, mu, nu);
      const auto at = [&](int mu_steps, int nu_steps) {
        return Displaced<V>(layout, position, x.lane, along(mu, mu_steps) + along(nu, nu_steps));
      };
      // A link within an open end has only one staple in time, which counts twice: the sum is
      // halved before that staple and doubled after it.
      const bool is_weighed = ends.is_open && nu == kTime;
      if (is_weighed) sum = (1 - 0.5 * ends.at_end<V>(layout, x)) * sum;
      sum += from_upper_rows(link(x, nu) * link(at(0, 1), mu) * adjoint(link(at(1, 0), nu)));
      const Displaced<V> below = at(0, -1);
      sum += from_upper_rows(adjoint(link(below, nu)) * link(below, mu) * link(at(1, -1), nu));
      if (is_weighed) sum = (1 + ends.at_end<V>(layout, x)) * sum;
    }
    return sum;
  }

  /// Asks for what this site will read and write last, so that it arrives during the staples.
  LATKO_INLINE void prefetch_own(const Site& x, int mu) const {
    if (weights.of_last != 0) last_exponent.prefetch_tile<Packed::kReals>(x, mu, 1);
    exponent.prefetch<Packed::kReals, Cache::second>(x, mu);
    out.prefetch<2 * N * N, Cache::second>(x, mu);
  }

  /// Has a CPU fetch the next cell's links at x ± ν. Its own prefetchers do not follow so many
  /// short streams.
  LATKO_INLINE void prefetch_staples([[maybe_unused]] const Site& x, [[maybe_unused]] int mu,
                                     [[maybe_unused]] int nu) const {
    if constexpr (!kTiled) {
      const auto neighbor = [&](const Site& from, int direction) {
        return layout.neighbor<V>(from, layout.step(layout.position(from.cell), direction),
                                  direction);
      };
      const auto fetch = [&](const Site& y, int axis) {
        for (int i = 0; i < kRowsRead<N>; ++i)
          rows.prefetch<2 * N, Cache::second>({y.cell + 1, y.lane}, N * axis + i);
      };
      const Site below = neighbor(x, 2 * nu + 1);
      fetch(neighbor(x, 2 * nu), mu);
      fetch(below, mu);
      fetch(below, nu);
      fetch(neighbor(below, 2 * mu), nu);
    }
  }

  template <class Where>
  LATKO_INLINE Link link(const Where& x, int mu) const {
    return load_upper_rows<N>(rows, x, mu);
  }
};

/// With its product, for one link.
constexpr double exponential_flops(int n) { return 56.0 * n * n + product_flops(n); }

/// For one link: 13 products without their last rows, 20 last rows, C U† and the exponential.
template <int N>
constexpr double flow_stage_flops() {
  return 13 * product_flops(N) * kRowsRead<N> / N + 20 * (N == 3 ? 42 : 0) + exponential_flops(N);
}

template <int N>
void run_flow_stage(const Field<double>& out, const Field<double>& exponent,
                    const Field<double>& links, const Field<double>& last_exponent,
                    const StageWeights& weights, TimeBoundary boundary) {
  const double link_bytes = links.local_bytes() * kRowsRead<N> / N;
  const int exponents = (weights.of_last != 0 ? 1 : 0) + (weights.is_last ? 0 : 1);
  const SiteRange range = stencil_range(out, link_bytes);
  // The largest group has both checkerboards of a tile, which read many of the same links. Two
  // such groups leave a thread 128 registers, which is enough for three colours.
  constexpr int kResidentGroups = N <= 3 ? 2 : 1;
  for_each_site<V, kResidentGroups>(
      {"flow stage",
       range.sites() * kDimensions * flow_stage_flops<N>(),
       link_bytes + out.local_bytes() + exponents * exponent.local_bytes(),
       {LaunchShape::kLargest}},
      range,
      FlowStage<N>{out.geometry().layout(),
                   out.access(),
                   links.access().in_chunks(2 * N),
                   last_exponent.access(),
                   exponent.access(),
                   weights,
                   {out.geometry(), boundary}});
}

/// The embedded scheme of Fritzsch and Ramos, U' = exp(2 Z₁ − Z₀) U. In the exponents of the first
/// two stages, 2 Z₁ − Z₀ = (X₁ + 9 X₂) / 4.
template <int N>
void second_order_flow(const Field<double>& out, const Field<double>& links,
                       const Field<double>& first, const Field<double>& second) {
  using Packed = PackedExponent<N>;
  const SiteReader<site::ColorMatrix<N>> u(links);
  const SiteReader<typename Packed::Reals> x1(first);
  const SiteReader<typename Packed::Reals> x2(second);
  const SiteWriter<site::ColorMatrix<N>> result(out);
  latko::for_each_site(
      {"flow estimate", exponential_flops(N)}, out, LATKO_SITE(x) {
        result(x) = exponential(Packed::unpack(0.25 * (x1(x) + 9 * x2(x)))) * u(x);
      });
}

/// (Σ d¹⁶)^(1/16) over the links, with d = |A − B| / N. It is a little above the largest d, and
/// needs only a sum.
template <int N>
double largest_link_distance(const Field<double>& first, const Field<double>& second) {
  const SiteReader<site::ColorMatrix<N>> a(first);
  const SiteReader<site::ColorMatrix<N>> b(second);
  const double sum = latko::sum_over_sites(
      {"flow error", 6 * N * N}, first, LATKO_SITE(x) {
        const auto difference = a(x) - b(x);
        site::Real power = real_dot(difference, difference);
        for (int i = 0; i < 3; ++i) power *= power;
        return power;
      });
  return std::pow(sum, 1.0 / 16) / N;
}

Field<double> make_flow_exponent(const Geometry& geometry, int colors) {
  const int reals = with_colors(colors, [](auto n) { return PackedExponent<n>::kReals; });
  return {geometry, {reals, kDimensions}, "flow exponent"};
}

}  // namespace

FlowStepper::FlowStepper(const GaugeField& gauge, bool is_adaptive)
    : fields_{gauge, GaugeField(gauge.geometry(), gauge.kind())},
      ghost_padding_(gauge.geometry(), 1),
      first_exponent_(make_flow_exponent(ghost_padding_.geometry(), gauge.colors())),
      second_exponent_(first_exponent_) {
  if (!is_adaptive) return;
  second_exponent_ = make_flow_exponent(ghost_padding_.geometry(), gauge.colors());
  spare_ = Field<double>(gauge.geometry(), gauge.links().shape(), "flow links");
}

Field<double> FlowStepper::run_stages(double length) {
  const auto stage = [&](const Field<double>& out, const Field<double>& exponent,
                         const Field<double>& padded, const Field<double>& last_exponent,
                         const StageWeights& weights) {
    const auto kernel = [&](const Field<double>& result) {
      with_colors(field().colors(), [&](auto n) {
        run_flow_stage<n>(result, exponent, padded, last_exponent, weights, field().boundary());
      });
    };
    ghost_padding_.compute(out, std::cref(kernel));
  };
  const Field<double>& next = next_links();
  const Field<double>& middle = spare_.empty() ? field().links() : spare_;
  const std::size_t slot = spare_.empty() ? 0 : 1;
  Field<double> start = ghost_padding_.pad(0, field().links());
  stage(next, first_exponent_, start, first_exponent_, {0, length / 4, false});
  stage(middle, second_exponent_, ghost_padding_.pad(slot, next), first_exponent_,
        {-17.0 / 9, 8 * length / 9, false});
  stage(next, second_exponent_, ghost_padding_.pad(slot, middle), second_exponent_,
        {-1, 3 * length / 4, true});
  return start;
}

void FlowStepper::step(double length) {
  run_stages(length);
  current_ = 1 - current_;
}

double FlowStepper::try_step(double length, double tolerance) {
  if (spare_.empty()) throw Error("a flow of fixed steps cannot try one");
  const Field<double> start = run_stages(length);
  const double error = with_colors(field().colors(), [&](auto n) {
    const auto estimate = [&](const Field<double>& result) {
      second_order_flow<decltype(n)::value>(result, start, first_exponent_, second_exponent_);
    };
    ghost_padding_.compute(spare_, std::cref(estimate));
    return largest_link_distance<n>(next_links(), spare_);
  });
  if (error <= tolerance) current_ = 1 - current_;
  return error;
}

void FlowStepper::finish() {
  if (current_ != 0) copy(fields_[0].links(), field().links());
  current_ = 0;
}

}  // namespace latko::detail
