#include <latko/perf/detail/plain_operators.hpp>

#include <cmath>

#include <latko/comms/padded_field.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/operators/detail/gauge/representation_map.hpp>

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
  const Array<Z[kSpins][kSpins], kDimensions> table{
      {{{o, o, o, i}, {o, o, i, o}, {o, j, o, o}, {j, o, o, o}},
       {{o, o, o, m}, {o, o, p, o}, {o, p, o, o}, {m, o, o, o}},
       {{o, o, i, o}, {o, o, o, j}, {j, o, o, o}, {o, i, o, o}},
       {{o, o, p, o}, {o, o, o, p}, {p, o, o, o}, {o, p, o, o}}}};
  return same_bits<Array<SpinMatrix, kDimensions>>(table);
}

template <class... Traits>
constexpr int most_colors(TraitList<Traits...> /*list*/) {
  return std::max({Traits::kColors * Traits::kColors...});
}

/// out = hop_scale · H in + clover_scale · Σ_{μ<ν} γ_μ γ_ν F_μν in, on whole links of any size.
struct PlainStencil {
  static constexpr int kMostColors = most_colors(Groups{});
  using Colors = Array<Z, kMostColors>;
  using Psi = Array<Colors, kSpins>;

  FieldAccess<double> out;  // these three in complex numbers
  FieldAccess<double> in;
  FieldAccess<double> links;
  int colors;
  SiteLayout layout;
  SiteLayout padded;
  Coordinate padding;
  Coordinate origin;
  Coordinate size;
  bool is_open;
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
      if (is_on_end(global) || is_on_end(shifted(global, mu, sign, size))) continue;
      SpinMatrix projector = sign * forward_sign * gamma[mu];
      for (int a = 0; a < kSpins; ++a) projector[a][a].re += 1;
      if (global[mu] == (sign > 0 ? size[mu] - 1 : 0))
        projector = (sign > 0 ? boundary[mu] : conj(boundary[mu])) * projector;
      add_path(sum, hop_scale * projector, shifted(x, mu, sign, padded.extent), {direction}, 1,
               work.member);
    }
    if (clover_scale != 0 && !is_on_end(global)) add_clover(sum, x, work.member);
    for (int i = 0; i < kSpins * colors; ++i)
      out.store(work.site, work.member * kSpins * colors + i, sum[i / colors][i % colors]);
  }

  LATKO_INLINE bool is_on_end(const Coordinate& global) const {
    return is_open && (global[kTime] == 0 || global[kTime] == size[kTime] - 1);
  }

  LATKO_INLINE void add_clover(Psi& sum, const Coordinate& x, int member) const {
    for (int plane = 0; plane < kDimensions * kDimensions; ++plane) {
      const int mu = plane / kDimensions;
      const int nu = plane % kDimensions;
      // C_νμ = C_μν†, and γ_ν γ_μ = −γ_μ γ_ν, so the ordered planes give both halves of F.
      const int turns[] = {2 * mu, 2 * nu, 2 * mu + 1, 2 * nu + 1};
      for (int leaf = 0; mu != nu && leaf < 4; ++leaf) {
        add_path(sum, clover_scale / 8 * (gamma[mu] * gamma[nu]), x,
                 {turns[leaf], turns[(leaf + 1) % 4], turns[(leaf + 2) % 4], turns[(leaf + 3) % 4]},
                 4, member);
      }
    }
  }

  /// Adds spin × the links along a path × the spinor at the path's `end`.
  LATKO_INLINE void add_path(Psi& sum, const SpinMatrix& spin, const Coordinate& end,
                             const Array<int, 4>& directions, int length, int member) const {
    for (int b = 0; b < kSpins; ++b) {
      Coordinate x = end;
      Colors moved;
      const Site site = padded.site_at(x);
      for (int c = 0; c < colors; ++c)
        moved[c] = in.load<Z>(site, (member * kSpins + b) * colors + c);
      for (int i = length - 1; i >= 0; --i) step_back(moved, x, directions[i]);
      for (int a = 0; a < kSpins; ++a) {
        for (int c = 0; c < colors; ++c) sum[a][c] = multiply_add(spin[a][b], moved[c], sum[a][c]);
      }
    }
  }

  /// Takes a colour vector from the end x of a step to its start.
  LATKO_INLINE void step_back(Colors& vector, Coordinate& x, int direction) const {
    const int mu = direction / 2;
    const bool is_forward = direction % 2 == 0;
    const Coordinate start = shifted(x, mu, is_forward ? -1 : 1, padded.extent);
    const Site site = padded.site_at(is_forward ? start : x);
    Colors product;
    for (int i = 0; i < colors; ++i) {
      Z row{};
      for (int k = 0; k < colors; ++k) {
        const Z u = links.load<Z>(
            site, (mu * colors + (is_forward ? i : k)) * colors + (is_forward ? k : i));
        row = multiply_add(is_forward ? u : conj(u), vector[k], row);
      }
      product[i] = row;
    }
    for (int i = 0; i < colors; ++i) vector[i] = product[i];
    x = start;
  }
};

Field<double> whole_links(const GaugeField& gauge, Representation rep) {
  if (rep == Representation::fundamental) return gauge.links();
  const int colors = dimension_of(rep, gauge.group());
  const RepresentationMap map(gauge.geometry().communicator(), gauge.group(), rep,
                              {colors, colors, false});
  Field<double> links(gauge.geometry(), link_shape(colors), "plain links");
  map.forward(links, gauge.links());
  synchronize();
  return links;
}

void plain_stencil(const Field<double>& out, const Field<double>& in, const GaugeField& gauge,
                   const HopOptions& options, Dagger dagger, double hop_scale,
                   double clover_scale) {
  const Geometry& geometry = gauge.geometry();
  const PaddedField spinors(in, 1);
  const PaddedField links(whole_links(gauge, options.rep), 1);
  Array<Z, kDimensions> phases{};
  for (int mu = 0; mu < kDimensions; ++mu)
    phases[mu] = {options.boundary[mu].real(), options.boundary[mu].imag()};
  for_each_site<double>(
      {"plain stencil"}, out.sites(),
      PlainStencil{out.access().in_chunks(2), spinors.field().access().in_chunks(2),
                   links.field().access().in_chunks(2), dimension_of(options.rep, gauge.group()),
                   geometry.layout(), links.field().geometry().layout(), links.padding(),
                   geometry.origin(), geometry.size(), gauge.is_open(), phases, gamma_matrices(),
                   dagger == Dagger::yes ? 1.0 : -1.0, hop_scale, clover_scale});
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
  if (parameters.mu == 0 && parameters.c_f == 1) return;
  const auto chi = out.access().in_chunks(2);
  const auto psi = in.access().in_chunks(2);
  const int components = in.shape().reals / 2;
  const SiteLayout layout = in.geometry().layout();
  const int origin = in.geometry().origin()[kTime];
  const int times = in.geometry().size()[kTime];
  const Z added{parameters.c_f - 1, parameters.mu};
  for_each_site<double>(
      {"plain diagonal"}, {layout, Parity::all, in.members() * components},
      LATKO_LAMBDA(const Work& work) {
        const int time = origin + layout.coordinate(work.site)[kTime];
        const Z factor{time == 1 || time == times - 2 ? added.re : 0,
                       work.member % components < components / 2 ? added.im : -added.im};
        chi.store(work.site, work.member,
                  multiply_add(factor, psi.load<Z>(work.site, work.member),
                               chi.load<Z>(work.site, work.member)));
      });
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
