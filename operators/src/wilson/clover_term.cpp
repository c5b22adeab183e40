#include <latko/operators/wilson/clover_term.hpp>

#include <cmath>
#include <complex>

#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/core/random.hpp>
#include <latko/core/vector_ops.hpp>

#include "clover_spin.hpp"
#include "gauge/force_sink.hpp"
#include "gauge/path_walker.hpp"

namespace latko {
namespace {

using detail::FieldAccess;
using detail::kCloverChunk;
using detail::Work;
using V = Lanes<double>;
using detail::kPlanes;
using detail::SpinBlock;

constexpr double kLargestInversionError = 1e-8;

template <class Fermions>
struct BuildClover {
  static constexpr int kN = Fermions::kColors;
  static constexpr int kSize = 2 * kN;

  detail::SiteLayout layout;
  FieldAccess<double> links;
  FieldAccess<double> chunks;
  double diagonal;
  Array<Array<SpinBlock, kPlanes>, 2> gammas;  // with the factor of C − C†

  LATKO_INLINE void operator()(const Work& work) const {
    Array<detail::CloverBlock<kN>, 2> blocks{};
    detail::PathWalker<detail::PeriodicLinks<Fermions::Group::kColors>> walker{
        {layout, links, work.site}};
    int plane = 0;
    for (int mu = 0; mu < kDimensions; ++mu) {
      for (int nu = mu + 1; nu < kDimensions; ++nu, ++plane) {
        ColorMatrix<V, kN> leaves{};
        for (int leaf = 0; leaf < 4; ++leaf)
          leaves += Fermions::represent(walker.leaf(mu, nu, leaf));
        for (int chirality = 0; chirality < 2; ++chirality)
          add_plane(blocks[chirality], gammas[chirality][plane], leaves);
      }
    }
    for (int chirality = 0; chirality < 2; ++chirality) {
      for (int i = 0; i < kSize; ++i)
        blocks[chirality][i * i + 2 * i] += diagonal * detail::ones_in_lanes<V>(layout.lanes);
      detail::store_block(chunks, work.site, chirality, blocks[chirality]);
    }
  }

  LATKO_INLINE static void add_plane(Array<V, kSize * kSize>& block, const SpinBlock& gamma,
                                     const ColorMatrix<V, kN>& c) {
    for (int i = 0; i < kSize; ++i) {
      for (int j = 0; j <= i; ++j) {
        const Complex<double>& spin = gamma[i / kN][j / kN];
        const Complex<V> entry = broadcast<V>(spin) * (c[i % kN][j % kN] - conj(c[j % kN][i % kN]));
        block[i * i + 2 * j] += entry.re;
        if (j < i) block[i * i + 2 * j + 1] += entry.im;
      }
    }
  }
};

/// Gauss-Jordan elimination on the lower triangle, which stays that of a Hermitian matrix up to the
/// sign of what has been eliminated (the sweep operator). It ends with −A⁻¹, and the pivots
/// multiply to det A. A member is a chirality.
template <int N>
struct InvertClover {
  static constexpr int kSize = 2 * N;

  FieldAccess<double> out;
  FieldAccess<double> in;
  int lanes;

  LATKO_INLINE V operator()(const Work& work) const {
    auto a = detail::load_block<N>(in, work.site, work.member);
    V determinant = broadcast<V>(1);
    for (int k = 0; k < kSize; ++k) {
      determinant *= a[k * k + 2 * k];
      sweep(a, k);
    }
    for (V& entry : a.elements) entry = -entry;
    detail::store_block(out, work.site, work.member, a);
    V logarithm{};
    for (int lane = 0; lane < kWidthOf<V> && lane < lanes; ++lane)
      set_lane(logarithm, lane, std::log(std::fabs(lane_of(determinant, lane))));
    return logarithm;
  }

  /// With a zero on the diagonal.
  LATKO_INLINE static Array<Complex<V>, kSize> column_of(const Array<V, kSize * kSize>& a, int k) {
    Array<Complex<V>, kSize> column{};
    for (int i = 0; i < k; ++i) column[i] = {a[k * k + 2 * i], -a[k * k + 2 * i + 1]};
    for (int i = k + 1; i < kSize; ++i) column[i] = {a[i * i + 2 * k], a[i * i + 2 * k + 1]};
    return column;
  }

  LATKO_INLINE static void sweep(Array<V, kSize * kSize>& a, int k) {
    const auto column = column_of(a, k);
    // Empty lanes hold zeros, and must not turn into NaN.
    const V pivot = a[k * k + 2 * k];
    const V reciprocal = pivot != 0 ? 1 / pivot : V{};
    for (int i = 0; i < kSize; ++i) {
      for (int j = 0; j <= i; ++j) {
        const int index = i * i + 2 * j;
        Complex<V> entry{a[index], j < i ? a[index + 1] : V{}};
        entry = entry - reciprocal * (column[i] * conj(column[j]));
        if (j == k) entry = reciprocal * column[i];
        if (i == k) entry = j == k ? Complex<V>{-reciprocal, V{}} : reciprocal * conj(column[j]);
        a[index] = entry.re;
        if (j < i) a[index + 1] = entry.im;
      }
    }
  }
};

template <class T>
int fermion_colors(const Field<T>& clover) {
  const auto colors = static_cast<int>(std::lround(std::sqrt(clover.shape().reals / 8.0)));
  detail::require_shape("a clover term", clover, clover.geometry(),
                        {detail::clover_reals(colors), 1, clover.parity()});
  return colors;
}

}  // namespace

CloverBuilder::CloverBuilder(const Geometry& geometry, double mass, double csw, Representation rep)
    : mass_(mass), csw_(csw), rep_(rep), ghost_padding_(geometry, 1) {
  detail::require(std::isfinite(mass) && std::isfinite(csw),
                  "the mass and csw must be finite numbers");
}

void CloverBuilder::fill(const Field<double>& clover, const GaugeField& gauge) {
  const int n = gauge.colors();
  detail::require_shape("a clover term", clover, gauge.geometry(),
                        {detail::clover_reals(dimension_of(rep_, n))});
  const Field<double> links = ghost_padding_.pad(0, gauge.links());
  ghost_padding_.compute(clover, [&](const Field<double>& out) {
    const detail::SiteRange range = detail::stencil_range(out, links.local_bytes());
    const KernelInfo cost{"clover term", range.sites() * kPlanes * 12 * detail::product_flops(n),
                          links.local_bytes() + out.local_bytes()};
    detail::with_fermions(gauge.group(), rep_, [&](auto fermions) {
      detail::for_each_site<V>(
          cost, range,
          BuildClover<decltype(fermions)>{out.geometry().layout(), links.access(),
                                          out.access().in_chunks(kCloverChunk), 4 + mass_,
                                          detail::gamma_products(-csw_ / 16)});
    });
  });
}

Field<double> make_clover_term(const GaugeField& gauge, double mass, double csw,
                               Representation rep) {
  CloverBuilder builder(gauge.geometry(), mass, csw, rep);
  Field<double> clover(gauge.geometry(), {detail::clover_reals(dimension_of(rep, gauge.group()))},
                       "clover term");
  builder.fill(clover, gauge);
  return clover;
}

double invert_clover_term(const Field<double>& inverse, const Field<double>& clover) {
  const Geometry& geometry = clover.geometry();
  detail::require_shape("a clover inverse", inverse, geometry, clover.shape());
  double log_determinant = 0;
  detail::with_colors<detail::FermionKinds>(fermion_colors(clover), [&](auto n) {
    log_determinant = detail::sum_over_sites<V, 1>(
        geometry.reduction(),
        {"clover invert", 8 * n * clover.local_reals(), 2 * clover.local_bytes()},
        {geometry.layout(), clover.parity(), 2},
        InvertClover<n>{inverse.access().in_chunks(kCloverChunk),
                        clover.access().in_chunks(kCloverChunk), geometry.layout().lanes})[0];
  });
  return log_determinant;
}

Field<double> invert_clover_term(const Field<double>& clover) {
  const int colors = fermion_colors(clover);
  Field<double> inverse(clover.geometry(), clover.shape(), "clover inverse");
  invert_clover_term(inverse, clover);

  const Field<double> probe(clover.geometry(), spinor_shape(colors, 1, clover.parity()), "probe");
  const Field<double> image(clover.geometry(), probe.shape(), "probe");
  fill_gaussian(probe, {});
  apply_clover_term(image, inverse, probe);
  apply_clover_term(image, clover, image);
  axpby(image, -1, probe, 1);
  detail::require(std::sqrt(norm2(image)[0] / norm2(probe)[0]) < kLargestInversionError,
                  "the clover term cannot be inverted on every site; raise the mass or lower csw");
  return inverse;
}

template <class T>
void apply_clover_term(const Field<T>& out, const Field<RealOf<T>>& clover, const Field<T>& in) {
  SiteMultiplier<T>().apply(out, {1, &clover}, in);
  synchronize();  // it may use a work field
}

template void apply_clover_term(const Field<double>&, const Field<double>&, const Field<double>&);
template void apply_clover_term(const Field<float>&, const Field<float>&, const Field<float>&);
template void apply_clover_term(const Field<Half>&, const Field<float>&, const Field<Half>&);

}  // namespace latko
