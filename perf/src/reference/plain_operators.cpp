#include <latko/perf/detail/plain_operators.hpp>

#include <cmath>

#include <latko/comms/padded_field.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

namespace latko::detail {
namespace {

using Z = Complex<double>;
using SpinMatrix = Matrix<Z, kSpins>;

Array<SpinMatrix, kDimensions> gamma_matrices() {
  const Z o{0, 0};
  const Z p{1, 0};
  const Z m{-1, 0};
  const Z i{0, 1};
  const Z j{0, -1};
  const Z table[kDimensions][kSpins][kSpins] = {
      {{o, o, o, i}, {o, o, i, o}, {o, j, o, o}, {j, o, o, o}},
      {{o, o, o, m}, {o, o, p, o}, {o, p, o, o}, {m, o, o, o}},
      {{o, o, i, o}, {o, o, o, j}, {j, o, o, o}, {o, i, o, o}},
      {{o, o, p, o}, {o, o, o, p}, {p, o, o, o}, {o, p, o, o}}};
  return same_bits<Array<SpinMatrix, kDimensions>>(table);
}

/// out = hop_scale · H in + clover_scale · Σ_{μ<ν} γ_μ γ_ν F_μν in
template <class Fermions>
struct PlainStencil {
  static constexpr int kN = Fermions::kColors;
  using Link = ColorMatrix<double, Fermions::Group::kColors>;
  using Psi = Spinor<double, kN>;

  FieldAccess<double> out;
  FieldAccess<double> in;
  FieldAccess<double> links;
  SiteLayout layout;
  SiteLayout padded;
  Coordinate padding;
  Coordinate origin;
  Coordinate size;
  Array<Z, kDimensions> boundary;
  Array<SpinMatrix, kDimensions> gamma;
  double forward_sign;
  double hop_scale;
  double clover_scale;

  LATKO_INLINE void operator()(const Work& work) const {
    const Coordinate local = layout.coordinate(work.site);
    const Coordinate global = origin + local;
    const Coordinate x = local + padding;
    Psi sum{};
    for (int direction = 0; direction < kDirections; ++direction) {
      const int mu = direction / 2;
      const int sign = direction % 2 == 0 ? 1 : -1;
      Coordinate end = x;
      auto u = Fermions::represent(walk(end, mu, sign));
      if (global[mu] == (sign > 0 ? size[mu] - 1 : 0))
        u = (sign > 0 ? boundary[mu] : conj(boundary[mu])) * u;
      SpinMatrix projector = sign * forward_sign * gamma[mu];
      for (int a = 0; a < kSpins; ++a) projector[a][a].re += 1;
      add_product(sum, hop_scale * projector, u, end, work.member);
    }
    if (clover_scale != 0) add_clover(sum, x, work.member);
    out.store(work.site, work.member, sum);
  }

  LATKO_INLINE void add_clover(Psi& sum, const Coordinate& x, int member) const {
    for (int plane = 0; plane < kDimensions * kDimensions; ++plane) {
      const int mu = plane / kDimensions;
      const int nu = plane % kDimensions;
      // C_νμ = C_μν†, and γ_ν γ_μ = −γ_μ γ_ν, so the ordered planes give both halves of F.
      for (int leaf = 0; mu != nu && leaf < 4; ++leaf) {
        const int first = leaf % 2 == 0 ? mu : nu;
        const int second = mu + nu - first;
        const int out_first = leaf < 2 ? 1 : -1;
        const int out_second = leaf == 0 || leaf == 3 ? 1 : -1;
        Coordinate at = x;
        Link loop = walk(at, first, out_first);
        loop = loop * walk(at, second, out_second);
        loop = loop * walk(at, first, -out_first);
        loop = loop * walk(at, second, -out_second);
        add_product(sum, clover_scale / 8 * (gamma[mu] * gamma[nu]), Fermions::represent(loop), x,
                    member);
      }
    }
  }

  /// Moves x one step, and returns the link along it.
  LATKO_INLINE Link walk(Coordinate& x, int mu, int sign) const {
    const Coordinate from = x;
    x = shifted(x, mu, sign, padded.extent);
    const auto u = links.load<Link>(padded.site_at(sign > 0 ? from : x), mu);
    return sign > 0 ? u : adjoint(u);
  }

  LATKO_INLINE void add_product(Psi& sum, const SpinMatrix& spin,
                                const ColorMatrix<double, kN>& color, const Coordinate& x,
                                int member) const {
    const auto psi = in.load<Psi>(padded.site_at(x), member);
    for (int b = 0; b < kSpins; ++b) {
      const ColorVector<double, kN> moved = color * psi[b];
      for (int i = 0; i < kSpins * kN; ++i) {
        sum[i / kN][i % kN] = multiply_add(spin[i / kN][b], moved[i % kN], sum[i / kN][i % kN]);
      }
    }
  }
};

void plain_stencil(const Field<double>& out, const Field<double>& in, const GaugeField& gauge,
                   const HopOptions& options, Dagger dagger, double hop_scale,
                   double clover_scale) {
  const Geometry& geometry = gauge.geometry();
  const PaddedField spinors(in, 1);
  const PaddedField links(gauge.links(), 1);
  Array<Z, kDimensions> phases{};
  for (int mu = 0; mu < kDimensions; ++mu)
    phases[mu] = {options.boundary[mu].real(), options.boundary[mu].imag()};
  with_fermions(gauge.group(), options.rep, [&](auto fermions) {
    for_each_site<double>(
        {"plain stencil"}, out.sites(),
        PlainStencil<decltype(fermions)>{
            out.access(), spinors.field().access(), links.field().access(), geometry.layout(),
            links.field().geometry().layout(), links.padding(), geometry.origin(), geometry.size(),
            phases, gamma_matrices(), dagger == Dagger::yes ? 1.0 : -1.0, hop_scale, clover_scale});
  });
  synchronize();
}

/// χ_s = P− ψ_{s+1} + P+ ψ_{s−1}, with the factor −m around the ends.
void plain_fifth_hop(const Field<double>& out, const Field<double>& in, double mass) {
  const auto chi = out.access();
  const auto psi = in.access();
  const int ls = in.shape().slices;
  for_each_site<double>(
      {"plain fifth hop"}, out.sites(), LATKO_LAMBDA(const Work& work) {
        const int s = work.member % ls;
        for (int i = 0; i < psi.reals; ++i) {
          const int from = i < psi.reals / 2 ? s - 1 : s + 1;
          const double factor = from < 0 || from == ls ? -mass : 1;
          chi.element(work.site, work.member, i) =
              factor * psi.element(work.site, work.member - s + (from + ls) % ls, i);
        }
      });
}

}  // namespace

void plain_wilson_hop(const Field<double>& out, const Field<double>& in, const GaugeField& gauge,
                      const HopOptions& options, Dagger dagger) {
  plain_stencil(out, in, gauge, options, dagger, 1, 0);
}

void plain_dirac(const Field<double>& out, const Field<double>& in, const GaugeField& gauge,
                 const WilsonParameters& parameters) {
  plain_stencil(out, in, gauge, parameters.hop, Dagger::no, -0.5, -parameters.csw / 2);
  axpby(out, 4 + parameters.mass, in, 1);
}

void plain_dirac(const Field<double>& out, const Field<double>& in, const GaugeField& gauge,
                 const MobiusParameters& parameters) {
  const Field<double> mixed(in.geometry(), in.shape(), "mixed slices");
  plain_fifth_hop(mixed, in, parameters.mass);
  axpby(mixed, parameters.b5, in, parameters.c5);
  plain_dirac(out, mixed, gauge, WilsonParameters{-parameters.m5, 0, parameters.hop});
  plain_fifth_hop(mixed, in, parameters.mass);
  axpby(out, 1, in, 1);
  axpby(out, -1, mixed, 1);
}

template <class T>
double relative_error(const Field<T>& actual, const Field<double>& expected) {
  const Field<double> difference = copy_of<double>(actual, "difference");
  axpby(difference, -1, expected, 1);
  const Scalars errors = norm2(difference);
  const Scalars norms = norm2(expected);
  double worst = 0;
  for (int v = 0; v < actual.vectors(); ++v) {
    const double error = std::sqrt(errors[v] / norms[v]);
    if (std::isnan(error) || error > worst) worst = error;
  }
  return worst;
}

template double relative_error(const Field<Half>&, const Field<double>&);
template double relative_error(const Field<float>&, const Field<double>&);
template double relative_error(const Field<double>&, const Field<double>&);

}  // namespace latko::detail
