#include <latko/perf/detail/plain_wilson.hpp>

#include <cmath>

#include <latko/comms/padded_field.hpp>
#include <latko/core/detail/site_loop.hpp>

namespace latko::detail {
namespace {

using Z = Complex<double>;
using SpinMatrix = Matrix<Z, kSpins>;

/// 1 + sign γ_μ
SpinMatrix projector(int mu, double sign) {
  const Z o{0, 0};
  const Z p{sign, 0};
  const Z m{-sign, 0};
  const Z i{0, sign};
  const Z j{0, -sign};
  const Z gamma[kDimensions][kSpins][kSpins] = {
      {{o, o, o, i}, {o, o, i, o}, {o, j, o, o}, {j, o, o, o}},
      {{o, o, o, m}, {o, o, p, o}, {o, p, o, o}, {m, o, o, o}},
      {{o, o, i, o}, {o, o, o, j}, {j, o, o, o}, {o, i, o, o}},
      {{o, o, p, o}, {o, o, o, p}, {p, o, o, o}, {o, p, o, o}}};
  SpinMatrix result{};
  for (int a = 0; a < kSpins; ++a) {
    for (int b = 0; b < kSpins; ++b) result[a][b] = gamma[mu][a][b];
    result[a][a].re += 1;
  }
  return result;
}

template <int N>
struct PlainHop {
  FieldAccess<double> out;
  FieldAccess<double> in;
  FieldAccess<double> links;
  SiteLayout layout;
  SiteLayout padded;
  Coordinate margin;
  Coordinate origin;
  Coordinate size;
  Array<Z, kDimensions> boundary;
  Array<SpinMatrix, kDirections> projectors;

  LATKO_INLINE void operator()(const Work& work) const {
    const Coordinate local = layout.coordinate(work.site);
    const Coordinate global = origin + local;
    const Coordinate x = local + margin;
    Spinor<double, N> sum{};
    for (int direction = 0; direction < kDirections; ++direction) {
      const int mu = direction / 2;
      const bool forward = direction % 2 == 0;
      const Site neighbor = padded.site_at(shifted(x, mu, forward ? 1 : -1, padded.extent));
      auto u = links.load<ColorMatrix<double, N>>(forward ? padded.site_at(x) : neighbor, mu);
      if (global[mu] == (forward ? size[mu] - 1 : 0)) u = boundary[mu] * u;
      if (!forward) u = adjoint(u);
      const auto psi = in.load<Spinor<double, N>>(neighbor, work.member);
      for (int b = 0; b < kSpins; ++b) {
        const ColorVector<double, N> moved = u * psi[b];
        for (int i = 0; i < kSpins * N; ++i) {
          Z& entry = sum[i / N][i % N];
          entry = multiply_add(projectors[direction][i / N][b], moved[i % N], entry);
        }
      }
    }
    out.store(work.site, work.member, sum);
  }
};

}  // namespace

void plain_wilson_hop(const Field<double>& out, const Field<double>& in, const GaugeField& gauge,
                      const BoundaryPhases& boundary, Dagger dagger) {
  const Geometry& geometry = gauge.geometry();
  const PaddedField spinors(in, 1);
  const PaddedField links(gauge.links(), 1);
  Array<Z, kDimensions> phases{};
  for (int mu = 0; mu < kDimensions; ++mu) phases[mu] = {boundary[mu].real(), boundary[mu].imag()};
  Array<SpinMatrix, kDirections> projectors{};
  for (int direction = 0; direction < kDirections; ++direction) {
    const bool minus = (direction % 2 == 0) == (dagger == Dagger::no);
    projectors[direction] = projector(direction / 2, minus ? -1 : 1);
  }
  with_colors(gauge.colors(), [&](auto n) {
    for_each_site<double>(
        {"plain wilson"}, out.sites(),
        PlainHop<n>{out.access(), spinors.field().access(), links.field().access(),
                    geometry.layout(), links.field().geometry().layout(), links.margin(),
                    geometry.origin(), geometry.size(), phases, projectors});
  });
  synchronize();
}

template <class T>
double relative_error(const Field<T>& actual, const Field<double>& expected) {
  const Field<double> difference(actual.geometry(), actual.shape(), "difference");
  copy(difference, actual);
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

template double relative_error(const Field<float>&, const Field<double>&);
template double relative_error(const Field<double>&, const Field<double>&);

}  // namespace latko::detail
