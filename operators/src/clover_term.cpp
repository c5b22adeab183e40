#include <latko/operators/clover_term.hpp>

#include <cmath>
#include <complex>

#include <latko/comms/padded_field.hpp>
#include <latko/core/detail/displacement.hpp>
#include <latko/core/detail/site_loop.hpp>
#include <latko/core/random.hpp>
#include <latko/core/vector_ops.hpp>

#include "clover_site.hpp"
#include "spin_projection.hpp"

namespace latko {
namespace {

using detail::along;
using detail::FieldAccess;
using detail::kCloverChunk;
using detail::Work;
using V = Lanes<double>;
using Chunk = Array<V, kCloverChunk>;
using SpinBlock = Matrix<Complex<double>, 2>;

constexpr int kPlanes = 6;
constexpr double kLargestInversionError = 1e-8;

/// The block of factor × γ_μ γ_ν for one chirality: σ_μ σ_ν† above and σ_μ† σ_ν below, where σ_μ is
/// the upper right quarter of γ_μ.
SpinBlock gamma_product(int chirality, int mu, int nu, double factor) {
  const auto sigma = [](int axis) {
    SpinBlock quarter{};
    for (int a = 0; a < 2; ++a) {
      quarter[a][detail::partner_spin(axis, a) - 2] =
          detail::add_turned<double>({}, 1, detail::quarter_turns(axis, a), {1, 0});
    }
    return quarter;
  };
  return scaled(factor,
                chirality == 0 ? sigma(mu) * adjoint(sigma(nu)) : adjoint(sigma(mu)) * sigma(nu));
}

template <int Reals>
LATKO_INLINE void store_block(const FieldAccess<double>& chunks, const Work& work,
                              const Array<V, Reals>& block) {
  for (int k = 0; k < Reals; k += kCloverChunk) {
    chunks.store(work.site, (work.member * Reals + k) / kCloverChunk,
                 Chunk{block[k], block[k + 1], block[k + 2], block[k + 3]});
  }
}

/// A member is a chirality.
template <class Fermions>
struct BuildClover {
  static constexpr int kN = Fermions::kColors;
  static constexpr int kSize = 2 * kN;
  using Link = ColorMatrix<V, Fermions::kGroup>;

  detail::SiteLayout layout;
  FieldAccess<double> links;
  FieldAccess<double> chunks;
  double diagonal;
  Array<Array<SpinBlock, kPlanes>, 2> gammas;  // with the factor of C − C†

  LATKO_INLINE void operator()(const Work& work) const {
    Array<V, kSize * kSize> block{};
    int plane = 0;
    for (int mu = 0; mu < kDimensions; ++mu) {
      for (int nu = mu + 1; nu < kDimensions; ++nu) {
        add_plane(block, gammas[work.member][plane++], leaves(work.site, mu, nu));
      }
    }
    for (int i = 0; i < kSize; ++i)
      block[i * i + 2 * i] += diagonal * detail::ones_in_lanes<V>(layout.lanes);
    store_block(chunks, work, block);
  }

  /// C_μν: each leaf starts one quarter turn further along the loop +μ, +ν, −μ, −ν.
  LATKO_INLINE ColorMatrix<V, kN> leaves(const detail::Site& site, int mu, int nu) const {
    const detail::CellPosition position = layout.position(site.cell);
    ColorMatrix<V, kN> sum{};
    for (int leaf = 0; leaf < 4; ++leaf) {
      Coordinate at{};
      Link loop{};
      for (int step = 0; step < 4; ++step) {
        const int axis = (leaf + step) % 2 == 0 ? mu : nu;
        const bool forward = (leaf + step) % 4 < 2;
        const Coordinate next = at + along(axis, forward ? 1 : -1);
        auto u = detail::Displaced<V>(layout, position, site.lane, forward ? at : next)
                     .load<Link>(links, axis);
        if (!forward) u = adjoint(u);
        loop = step == 0 ? u : loop * u;
        at = next;
      }
      add_scaled(sum, broadcast<V>(1), Fermions::represent(loop));
    }
    return sum;
  }

  LATKO_INLINE static void add_plane(Array<V, kSize * kSize>& block, const SpinBlock& gamma,
                                     const ColorMatrix<V, kN>& c) {
    for (int i = 0; i < kSize; ++i) {
      for (int j = 0; j <= i; ++j) {
        const Complex<double>& spin = gamma[i / kN][j / kN];
        const Complex<V> entry = Complex<V>{broadcast<V>(spin.re), broadcast<V>(spin.im)} *
                                 (c[i % kN][j % kN] - conj(c[j % kN][i % kN]));
        block[i * i + 2 * j] += entry.re;
        if (j < i) block[i * i + 2 * j + 1] += entry.im;
      }
    }
  }
};

/// Gauss-Jordan elimination on the lower triangle, which stays that of a Hermitian matrix up to the
/// sign of what has been eliminated (the sweep operator). It ends with −A⁻¹.
template <int N>
struct InvertClover {
  static constexpr int kSize = 2 * N;

  FieldAccess<double> out;
  FieldAccess<double> in;

  LATKO_INLINE void operator()(const Work& work) const {
    Array<V, kSize * kSize> a;
    for (int k = 0; k < kSize * kSize; k += kCloverChunk) {
      const auto chunk =
          in.load<Chunk>(work.site, (work.member * kSize * kSize + k) / kCloverChunk);
      for (int i = 0; i < kCloverChunk; ++i) a[k + i] = chunk[i];
    }
    for (int k = 0; k < kSize; ++k) sweep(a, k);
    for (V& entry : a.elements) entry = -entry;
    store_block(out, work, a);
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
        entry = entry - scaled(reciprocal, column[i] * conj(column[j]));
        if (j == k) entry = scaled(reciprocal, column[i]);
        if (i == k)
          entry = j == k ? Complex<V>{-reciprocal, V{}} : scaled(reciprocal, conj(column[j]));
        a[index] = entry.re;
        if (j < i) a[index + 1] = entry.im;
      }
    }
  }
};

template <int N>
struct ApplyClover {
  FieldAccess<double> out;
  FieldAccess<double> chunks;
  FieldAccess<double> in;

  LATKO_INLINE void operator()(const Work& work) const {
    Spinor<V, N> product{};
    detail::add_clover_product(product, chunks, work.site,
                               in.load<Spinor<V, N>>(work.site, work.member));
    out.store(work.site, work.member, product);
  }
};

int colors_of(const Field<double>& clover) {
  const auto colors = static_cast<int>(std::lround(std::sqrt(clover.shape().reals / 8.0)));
  detail::require_shape("a clover term", clover, clover.geometry(),
                        {detail::clover_reals(colors), 1, clover.parity()});
  return colors;
}

detail::SiteRange chiral_blocks(const Field<double>& clover) {
  return {clover.geometry().layout(), clover.parity(), 2};
}

}  // namespace

Field<double> make_clover_term(const GaugeField& gauge, double mass, double csw,
                               Representation rep) {
  detail::require(std::isfinite(mass) && std::isfinite(csw),
                  "the mass and csw must be finite numbers");
  Array<Array<SpinBlock, kPlanes>, 2> gammas{};
  for (int mu = 0, plane = 0; mu < kDimensions; ++mu) {
    for (int nu = mu + 1; nu < kDimensions; ++nu, ++plane) {
      for (const int chirality : {0, 1})
        gammas[chirality][plane] = gamma_product(chirality, mu, nu, -csw / 16);
    }
  }
  const PaddedField padded(gauge.links(), 1);
  const Geometry& geometry = padded.field().geometry();
  const int n = gauge.colors();
  const Field<double> clover(geometry, {detail::clover_reals(dimension_of(rep, n))}, "clover term");
  const detail::SiteRange range = chiral_blocks(clover);
  const KernelInfo cost{"clover term", range.sites() * kPlanes * 12 * 8 * n * n * n,
                        padded.field().local_bytes() + clover.local_bytes()};
  detail::with_fermions(n, rep, [&](auto fermions) {
    detail::for_each_site<V>(
        cost, range,
        BuildClover<decltype(fermions)>{geometry.layout(), padded.field().access(),
                                        clover.access().in_chunks(kCloverChunk), 4 + mass, gammas});
  });
  return padded.without_margin(clover);
}

Field<double> invert_clover_term(const Field<double>& clover) {
  const int colors = colors_of(clover);
  Field<double> inverse(clover.geometry(), clover.shape(), "clover inverse");
  detail::with_fermion_colors(colors, [&](auto n) {
    detail::for_each_site<V>(
        {"clover invert", 8 * n * clover.local_reals(), 2 * clover.local_bytes()},
        chiral_blocks(clover),
        InvertClover<n>{inverse.access().in_chunks(kCloverChunk),
                        clover.access().in_chunks(kCloverChunk)});
  });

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

void apply_clover_term(const Field<double>& out, const Field<double>& clover,
                       const Field<double>& in) {
  const int colors = colors_of(clover.checkerboard(out.parity()));
  FieldShape shape = out.shape();
  shape.reals = spinor_shape(colors).reals;
  detail::require_shape("the clover term", out, clover.geometry(), shape);
  detail::require_shape("the clover term", in, clover.geometry(), shape);
  const KernelInfo cost{"clover", out.local_reals() * (8 * colors - 3),
                        2 * out.local_bytes() + clover.checkerboard(out.parity()).local_bytes()};
  detail::with_fermion_colors(colors, [&](auto n) {
    detail::for_each_site<V>(
        cost, out.sites(),
        ApplyClover<n>{out.access(), clover.access().in_chunks(kCloverChunk), in.access()});
  });
}

}  // namespace latko
