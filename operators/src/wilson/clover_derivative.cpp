#include <latko/operators/wilson/clover_derivative.hpp>

#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/core/vector_ops.hpp>

#include "clover_spin.hpp"
#include "gauge/force_sink.hpp"
#include "gauge/path_walker.hpp"

namespace latko {
namespace {

using detail::FieldAccess;
using detail::kCloverChunk;
using detail::kPlanes;
using detail::Work;
using V = Lanes<double>;

/// Ā += weight (y x† + x y†) / 2. A member is a chirality.
template <int N>
struct AddOuterProducts {
  using Chiral = Array<Complex<V>, 2 * N>;
  FieldAccess<double> chunks;
  FieldAccess<double> y;
  FieldAccess<double> x;
  double weight;

  LATKO_INLINE void operator()(const Work& work) const {
    const Chiral a = weight / 2 * y.load<Chiral>(work.site, work.member);
    const auto b = x.load<Chiral>(work.site, work.member);
    auto block = detail::load_block<N>(chunks, work.site, work.member);
    for (int i = 0; i < 2 * N; ++i) {
      for (int j = 0; j <= i; ++j) {
        const Complex<V> entry = multiply_add(a[i], conj(b[j]), b[i] * conj(a[j]));
        block[i * i + 2 * j] += entry.re;
        if (j < i) block[i * i + 2 * j + 1] += entry.im;
      }
    }
    detail::store_block(chunks, work.site, work.member, block);
  }
};

/// The derivative with respect to the sum C of a plane's leaves: Ā traced with the conjugate of
/// γ_μ γ_ν over spin. A member is a plane, and is stored as N members, one for each row.
template <int N>
struct TraceSpin {
  FieldAccess<double> rows;
  FieldAccess<double> chunks;
  Array<Array<detail::SpinBlock, kPlanes>, 2> gammas;

  LATKO_INLINE void operator()(const Work& work) const {
    ColorMatrix<V, N> sum{};
    for (int chirality = 0; chirality < 2; ++chirality) {
      const auto block = detail::load_block<N>(chunks, work.site, chirality);
      const detail::SpinBlock& gamma = gammas[chirality][work.member];
      for (int i = 0; i < 2 * N; ++i) {
        for (int j = 0; j <= i; ++j) {
          const Complex<double>& spin = gamma[i / N][j / N];
          const Complex<V> entry =
              broadcast<V>(conj(spin)) *
              Complex<V>{block[i * i + 2 * j], j < i ? block[i * i + 2 * j + 1] : V{}};
          sum[i % N][j % N] += entry;
          if (j < i) sum[j % N][i % N] -= conj(entry);
        }
      }
    }
    for (int row = 0; row < N; ++row) rows.store(work.site, work.member * N + row, sum[row]);
  }
};

/// A link is the first of six plaquettes P, and each of those is a leaf L = g† P g at its four
/// corners, g being the way there. So U → (1 + Ω) U changes the leaf at the link's own site by Ω P,
/// and the others by g† P Ω g.
template <class Fermions>
struct LeavesBackward {
  static constexpr int kGroup = Fermions::Group::kColors;
  using Link = ColorMatrix<V, kGroup>;
  using Row = ColorVector<V, Fermions::kColors>;

  detail::SiteLayout layout;
  detail::ForceSink sink;
  FieldAccess<double> links;
  FieldAccess<double> rows;

  LATKO_INLINE void operator()(const Work& work) const {
    const int mu = work.member;
    detail::PathWalker<detail::PeriodicLinks<kGroup>> walker{{layout, links, work.site}};
    Link gradient{};
    LATKO_UNROLL_BY(1)
    for (int side = 0; side < detail::kDirections; ++side) {
      const int nu = side / 2;
      if (nu == mu) continue;
      const int low = mu < nu ? mu : nu;
      const int plane = low * (7 - low) / 2 + (mu + nu - 2 * low) - 1;
      // A leaf that turns the other way enters C − C† with a minus sign.
      const double sign = (mu < nu) == (side % 2 == 0) ? 1 : -1;
      const auto direction = [&](int i) { return (i % 2 == 0 ? 2 * mu : side) ^ (i / 2); };
      const Link p = walker.walk(4, direction);
      add_product(gradient, sign * leaf_bar(walker.here(), plane, p), adjoint(p));
      Link g = walker.step(direction(0));
      Link transported{};
      LATKO_UNROLL_BY(1)
      for (int corner = 1; corner < 4; ++corner) {
        add_product(transported, g * leaf_bar(walker.here(), plane, adjoint(g) * p * g),
                    adjoint(g));
        if (corner < 3) g = g * walker.step(direction(corner));
      }
      walker.go_home();
      add_product(gradient, sign * adjoint(p), transported);
    }
    sink.put(work, gradient * links.load<Link>(work.site, mu));
  }

  /// The derivative with respect to a leaf in the group, from that in the representation.
  LATKO_INLINE Link leaf_bar(const detail::Displaced<V>& site, int plane,
                             [[maybe_unused]] const Link& leaf) const {
    Link bar{};
    for (int a = 0; a < Fermions::kColors; ++a) {
      const auto row = site.load<Row>(rows, plane * Fermions::kColors + a);
      if constexpr (Fermions::kIsReal) {
        Array<V, Fermions::kColors> real;
        for (int b = 0; b < Fermions::kColors; ++b) real[b] = row[b].re;
        Fermions::add_row_derivative(bar, leaf, a, real);
      } else {
        bar[a] = row;
      }
    }
    return bar;
  }
};

}  // namespace

CloverDerivative::CloverDerivative(const Geometry& geometry, int colors, double csw,
                                   Representation rep)
    : colors_(dimension_of(rep, colors)),
      csw_(csw),
      rep_(rep),
      clover_bar_(geometry, {detail::clover_reals(colors_)}, "clover derivative"),
      leaves_bar_(geometry, {2 * colors_, kPlanes * colors_}, "leaf derivative"),
      ghost_padding_(geometry, 1) {}

void CloverDerivative::add_product(double weight, const Field<double>& y, const Field<double>& x) {
  const Geometry& geometry = clover_bar_.geometry();
  detail::require_shape("a clover force", y, geometry, spinor_shape(colors_));
  detail::require_shape("a clover force", x, geometry, spinor_shape(colors_));
  detail::with_colors<detail::FermionKinds>(colors_, [&](auto n) {
    detail::for_each_site<V>(
        {"clover outer", 9 * clover_bar_.local_reals(),
         2 * (clover_bar_.local_bytes() + x.local_bytes())},
        {geometry.layout(), Parity::all, 2},
        AddOuterProducts<n>{clover_bar_.access().in_chunks(kCloverChunk),
                            y.access().in_chunks(4 * n), x.access().in_chunks(4 * n), weight});
  });
}

void CloverDerivative::add_log_determinant(double weight, const Field<double>& inverse) {
  axpby(clover_bar_.checkerboard(inverse.parity()), weight, inverse, 1);
}

void CloverDerivative::flush(const ForceTarget& target, const GaugeField& gauge) {
  detail::with_colors<detail::FermionKinds>(colors_, [&](auto n) {
    detail::for_each_site<V>(
        {"clover trace", 30 * clover_bar_.local_reals(),
         clover_bar_.local_bytes() + leaves_bar_.local_bytes()},
        {clover_bar_.geometry().layout(), Parity::all, kPlanes},
        TraceSpin<n>{leaves_bar_.access(), clover_bar_.access().in_chunks(kCloverChunk),
                     detail::gamma_products(-csw_ / 8)});
  });
  set_zero(clover_bar_);
  const Field<double> links = ghost_padding_.pad(0, gauge.links());
  const Field<double> rows = ghost_padding_.pad(1, leaves_bar_);
  ghost_padding_.collect(target, [&](const ForceTarget& sum) {
    const double input_bytes = links.local_bytes() + rows.local_bytes();
    const detail::SiteRange range = detail::stencil_range(links, input_bytes);
    const double products = rep_ == Representation::adjoint ? 19 + 8 * colors_ : 13;
    const KernelInfo cost{
        "clover force",
        range.sites() * kDimensions * 6 * products * detail::product_flops(gauge.colors()),
        input_bytes + detail::bytes_of(sum, true)};
    detail::with_fermions(gauge.group(), rep_, [&](auto fermions) {
      detail::for_each_site<V>(
          cost, range,
          LeavesBackward<decltype(fermions)>{links.geometry().layout(),
                                             {sum, links.geometry(), gauge.colors()},
                                             links.access(),
                                             rows.access()});
    });
  });
}

}  // namespace latko
