#include <latko/operators/measure/correlators.hpp>

#include <algorithm>

#include <latko/comms/site_kernel.hpp>
#include <latko/operators/propagator.hpp>

namespace latko {
namespace {

using detail::require;

/// Column spin × N + colour of S Γ†. A whole propagator would not fit in a thread's registers.
template <int N>
LATKO_INLINE site::Spinor<N> times_adjoint(const SiteReader<site::Spinor<N>>& s, const SitePoint& x,
                                           const Gamma& g, int spin, int color) {
  return detail::turned<site::Real>(4 - g.turns[spin], s(x, g.column[spin] * N + color));
}

/// tr[ A S B† S'† ]. The readers take N of a spin's colours at a time.
template <int N>
struct MesonTrace {
  SiteReader<site::ColorVector<N>> quark;
  SiteReader<site::ColorVector<N>> antiquark;
  int colors;
  Gamma a;
  Gamma b;

  double flops() const { return 8.0 * kSpins * colors * kSpins * colors; }

  LATKO_INLINE site::Complex operator()(const SitePoint& x) const {
    const int parts = colors / N;
    site::Complex sum{};
    LATKO_UNROLL_BY(1)
    for (int source = 0; source < kSpins; ++source) {
      Array<site::Complex, kSpins> by_sink{};
      LATKO_UNROLL_BY(1)
      for (int i = 0; i < colors * parts; ++i) {
        const auto member = [&](int source_spin, int sink_spin) {
          return ((source_spin * colors + i / parts) * kSpins + sink_spin) * parts + i % parts;
        };
        LATKO_UNROLL
        for (int sink = 0; sink < kSpins; ++sink) {
          by_sink[sink] += dot(antiquark(x, member(source, sink)),
                               quark(x, member(b.column[source], a.column[sink])));
        }
      }
      LATKO_UNROLL
      for (int sink = 0; sink < kSpins; ++sink)
        sum += detail::turned<site::Real>(a.turns[sink] + 4 - b.turns[source], by_sink[sink]);
    }
    return sum;
  }
};

/// tr[ S S'† ]
struct StaggeredTrace {
  static double flops() { return 8.0 * 3 * 3; }

  SiteReader<site::ColorVector<3>> quark;
  SiteReader<site::ColorVector<3>> antiquark;

  LATKO_INLINE site::Complex operator()(const SitePoint& x) const {
    site::Complex sum{};
    for (int j = 0; j < 3; ++j) sum += dot(antiquark(x, j), quark(x, j));
    return sum;
  }
};

/// Both traces hold the diquark D^a_ρβ = ε_abc Σ_α S^bj_αρ (Γ S^ck Γ†)_αβ. The direct one is
/// tr(T S^ai) Σ_β D^a_ββ, and the exchange is Σ_ρβ (T S^ai)_ρβ D^a_ρβ.
struct BaryonTraces {
  static double flops() { return 8.0 * 6 * kSpins * kSpins * (6 * kSpins + 3); }

  SiteReader<site::Spinor<3>> s;
  Gamma g;
  double direct;
  double exchange;

  LATKO_INLINE site::Complex operator()(const SitePoint& x) const {
    site::Complex sum{};
    LATKO_UNROLL_BY(1)
    for (int order = 0; order < 6; ++order) {
      const int i = order / 2;
      const int turn = 1 + order % 2;
      sum += (turn == 1 ? 1 : -1) * for_colors(x, i, (i + turn) % 3, (i + 2 * turn) % 3);
    }
    return sum;
  }

  LATKO_INLINE site::Complex for_colors(const SitePoint& x, int i, int j, int k) const {
    site::ColorVector<3> single_trace{};
    site::ColorVector<3> diquark_trace{};
    site::Complex exchanged{};
    LATKO_UNROLL_BY(1)
    for (int beta = 0; beta < kSpins; ++beta) {
      const site::Spinor<3> single = projector(gamma(kTime)) * s(x, 3 * beta + i);
      const site::Spinor<3> third = g * times_adjoint<3>(s, x, g, beta, k);
      LATKO_UNROLL_BY(kSpins)
      for (int rho = 0; rho < kSpins; ++rho) {
        const site::Spinor<3> second = s(x, 3 * rho + j);
        site::ColorVector<3> diquark{};
        for (int alpha = 0; alpha < kSpins; ++alpha) diquark += cross(second[alpha], third[alpha]);
        exchanged += contract(single[rho], diquark);
        if (rho != beta) continue;
        single_trace += single[rho];
        diquark_trace += diquark;
      }
    }
    return direct * contract(single_trace, diquark_trace) + exchange * exchanged;
  }
};

// So many momenta share one pass over the propagators.
constexpr int kMomentaAtOnce = 8;

/// Σ_x exp(−i p·x) trace(x) for each momentum, with x and t counted from the source.
template <class Trace>
std::vector<ComplexScalars> fourier_sums(const char* label, const Geometry& geometry,
                                         const Trace& trace, const std::vector<Momentum>& momenta,
                                         const Coordinate& source) {
  const Coordinate& size = geometry.size();
  check_position(source, size);
  std::vector<ComplexScalars> correlators;
  while (correlators.size() < momenta.size()) {
    const int count =
        std::min(int{kMomentaAtOnce}, static_cast<int>(momenta.size() - correlators.size()));
    Array<Array<double, 3>, kMomentaAtOnce> p{};
    for (int n = 0; n < count; ++n) {
      for (int i = 0; i < 3; ++i)
        p[n][i] = 2 * M_PI * (momenta[correlators.size() + n][i] % size[i]) / size[i];
    }
    const auto sums = sum_by_time_slice(
        {label, trace.flops()}, geometry, LATKO_SITE(x) {
          const site::Complex value = trace(x);
          Array<site::Real, 3> r;
          for (int i = 0; i < 3; ++i) r[i] = x.coordinate(i) - static_cast<double>(source[i]);
          Array<site::Complex, kMomentaAtOnce> terms{};
          LATKO_UNROLL_BY(kMomentaAtOnce)
          for (int n = 0; n < kMomentaAtOnce; ++n) {
            if (n < count)
              terms[n] = exp_i(-(p[n][0] * r[0] + p[n][1] * r[1] + p[n][2] * r[2])) * value;
          }
          return terms;
        });
    for (int n = 0; n < count; ++n) {
      ComplexScalars& correlator = correlators.emplace_back();
      for (int t = 0; t < size[kTime]; ++t)
        correlator.push_back(sums[(source[kTime] + t) % size[kTime]][n]);
    }
  }
  return correlators;
}

std::vector<ComplexScalars> local_staggered_meson(const Field<double>& quark,
                                                  const Field<double>& antiquark,
                                                  const GammaPair& pair,
                                                  std::vector<Momentum> momenta,
                                                  const Coordinate& source) {
  require(pair.sink == pair.source,
          "a local staggered meson has the same gamma matrix at sink and source");
  const Gamma g = gamma5() * pair.sink;
  const auto alternates = [&](int mu) { return !(g * gamma(mu) == gamma(mu) * g); };
  // In space, (−1)^x is the momentum π.
  const Coordinate& size = quark.geometry().size();
  for (Momentum& momentum : momenta) {
    for (int i = 0; i < 3; ++i)
      momentum[i] = momentum[i] % size[i] + (alternates(i) ? size[i] / 2 : 0);
  }
  using Reader = SiteReader<site::ColorVector<3>>;
  auto correlators =
      fourier_sums("mesons", quark.geometry(), StaggeredTrace{Reader(quark), Reader(antiquark)},
                   momenta, source);
  for (ComplexScalars& correlator : correlators) {
    for (std::size_t t = 1; t < correlator.size() && alternates(kTime); t += 2) correlator[t] *= -1;
  }
  return correlators;
}

template <int N>
std::vector<ComplexScalars> spinor_meson(const Field<double>& quark, const Field<double>& antiquark,
                                         const GammaPair& pair,
                                         const std::vector<Momentum>& momenta,
                                         const Coordinate& source) {
  using Reader = SiteReader<site::ColorVector<N>>;
  const Reader s(quark.in_slices_of(2 * N));
  // One reader for both lets the profile count the field once.
  const MesonTrace<N> trace{
      s, antiquark.access().data == quark.access().data ? s : Reader(antiquark.in_slices_of(2 * N)),
      quark.vectors() / kSpins, gamma5() * pair.sink, gamma5() * pair.source};
  return fourier_sums("mesons", quark.geometry(), trace, momenta, source);
}

void check_propagator(const Field<double>& field) {
  const FieldShape& shape = field.shape();
  require(shape.parity == Parity::all && shape.slices == 1 && 2 * shape.vectors == shape.reals,
          "a propagator has {} four-dimensional vectors on all sites, one for each spin and "
          "colour, but this field has {} of {} slice(s)",
          shape.reals / 2, shape.vectors, shape.slices);
}

}  // namespace

std::vector<ComplexScalars> meson_correlators(const Field<double>& quark,
                                              const Field<double>& antiquark, const Meson& meson,
                                              const std::vector<Momentum>& momenta,
                                              const Coordinate& source) {
  check_propagator(quark);
  detail::require_shape("a meson", antiquark, quark.geometry(), quark.shape());
  const auto of_pair = [&](const GammaPair& pair) {
    if (quark.shape().reals == staggered_shape().reals)
      return local_staggered_meson(quark, antiquark, pair, momenta, source);
    return (quark.vectors() % 3 == 0 ? spinor_meson<3> : spinor_meson<1>)(quark, antiquark, pair,
                                                                          momenta, source);
  };
  std::vector<ComplexScalars> means(momenta.size(), ComplexScalars(quark.geometry().size()[kTime]));
  for (const GammaPair& pair : meson.pairs) {
    const std::vector<ComplexScalars> part = of_pair(pair);
    for (std::size_t n = 0; n < means.size(); ++n) {
      for (std::size_t t = 0; t < means[n].size(); ++t)
        means[n][t] += part[n][t] / static_cast<double>(meson.pairs.size());
    }
  }
  return means;
}

ComplexScalars baryon_correlator(const Field<double>& quark, const Baryon& baryon,
                                 const Coordinate& source, const BoundaryPhases& boundary) {
  check_propagator(quark);
  require(quark.shape().reals == spinor_shape(3).reals,
          "baryons are made of Wilson-type quarks with three colours");
  require(boundary[0] == 1.0 && boundary[1] == 1.0 && boundary[2] == 1.0,
          "baryons at rest need quarks that are periodic in space");
  const BaryonTraces traces{SiteReader<site::Spinor<3>>(quark), baryon.diquark, baryon.direct,
                            baryon.exchange};
  ComplexScalars correlator =
      fourier_sums("baryons", quark.geometry(), traces, {Momentum{}}, source)[0];
  const std::complex<double> phase = boundary[kTime];
  for (std::size_t t = correlator.size() - source[kTime]; t < correlator.size(); ++t)
    correlator[t] *= phase * phase * phase;
  return correlator;
}

Scalars midpoint_correlator(const Field<double>& solutions) {
  require(solutions.shape().slices % 2 == 0,
          "the mid-point needs five-dimensional solutions with an even Ls, not {} slice(s)",
          solutions.shape().slices);
  const SiteReader<site::Complex> psi(solutions.in_slices_of(2));
  const int ls = solutions.shape().slices;
  const int components = solutions.shape().reals / 2;
  return sum_by_time_slice(
      "midpoint", {solutions.geometry(), solutions.vectors()}, LATKO_SITE(x) {
        site::Real sum{};
        // P+ keeps the first half of the components, and P− the rest.
        LATKO_UNROLL_BY(4)
        for (int i = 0; i < components; ++i) {
          const int slice = ls / 2 - (2 * i < components ? 1 : 0);
          const site::Complex q = psi(x, (x.vector * ls + slice) * components + i);
          sum += real_dot(q, q);
        }
        return sum;
      });
}

Scalars condensate_samples(const Field<double>& noise, const Field<double>& solutions) {
  Scalars samples;
  real_dot(samples, noise, solutions);
  for (double& sample : samples) sample /= static_cast<double>(noise.geometry().volume());
  return samples;
}

Scalars counted_from(int source_time, Scalars correlator) {
  require(source_time >= 0 && source_time < static_cast<int>(correlator.size()),
          "the time {} is outside the lattice; coordinates count from 0", source_time);
  std::rotate(correlator.begin(), correlator.begin() + source_time, correlator.end());
  return correlator;
}

}  // namespace latko
