#include <latko/operators/wilson/clover_term.hpp>

#include <cmath>

#include <latko/core/detail/lattice/open_ends.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/core/random.hpp>
#include <latko/core/vector_ops.hpp>

#include "clover_site.hpp"
#include "clover_spin.hpp"

namespace latko {
namespace {

using detail::FieldAccess;
using detail::kCloverChunk;
using detail::kPlanes;
using detail::StoredBlock;
using detail::Work;
using V = Lanes<double>;

constexpr double kLargestInversionError = 1e-8;

/// A member is a row of one of the two blocks.
struct BuildClover {
  FieldAccess<double> clover;
  FieldAccess<double> sums;
  int colors;
  bool is_real;
  detail::SiteLayout layout;
  detail::OpenEnds ends;
  double diagonal;
  double beside_ends;                                  // what the diagonal has more there
  Array<Array<detail::SpinBlock, kPlanes>, 2> gammas;  // with the factor of C − C†

  LATKO_INLINE void operator()(const Work& work) const {
    const int chirality = work.member / (2 * colors);
    const int i = work.member % (2 * colors);
    const int a = i % colors;
    const StoredBlock<double> block(clover, work.site, chirality);
    const V own = diagonal * detail::ones_in_lanes<V>(layout.lanes) +
                  beside_ends * ends.at_end<V>(layout, work.site, 1);
    for (int j = 0; j <= i; ++j) {
      const int b = j < colors ? j : j - colors;
      Complex<V> entry{j == i ? own : V{}, V{}};
      LATKO_UNROLL_BY(kPlanes)
      for (int plane = 0; plane < kPlanes; ++plane) {
        const Complex<double> spin = gammas[chirality][plane][i / colors][j < colors ? 0 : 1];
        if (spin.re == 0 && spin.im == 0) continue;
        entry = multiply_add(broadcast<V>(spin),
                             c(work.site, plane, a, b) - conj(c(work.site, plane, b, a)), entry);
      }
      set_entry(block, i, j, entry);
    }
  }

  LATKO_INLINE Complex<V> c(const detail::Site& site, int plane, int a, int b) const {
    if (is_real) return {sums.load_real<V>(site, plane, a * colors + b), V{}};
    return sums.load_part<Complex<V>>(site, plane, 2 * (a * colors + b));
  }
};

/// A member is a row of one of the two blocks.
struct MultiplyClover {
  FieldAccess<double> out;
  FieldAccess<double> a;
  FieldAccess<double> b;
  int size;  // of a block
  int lanes;
  double kept;
  double weight;
  double shift;

  LATKO_INLINE void operator()(const Work& work) const {
    const int i = work.member % size;
    const StoredBlock<double> result(out, work.site, work.member / size);
    const StoredBlock<double> left(a, work.site, work.member / size);
    const StoredBlock<double> right(b, work.site, work.member / size);
    for (int j = 0; j <= i; ++j) {
      Complex<V> sum{};
      LATKO_UNROLL_BY(2)
      for (int k = 0; k < size; ++k)
        sum = multiply_add(entry_of(left, i, k), entry_of(right, k, j), sum);
      sum = weight * sum;
      if (j == i) sum.re += shift * detail::ones_in_lanes<V>(lanes);
      if (kept != 0) sum += kept * entry_of(result, i, j);
      set_entry(result, i, j, sum);
    }
  }
};

/// A chiral block of N colours in registers.
template <int N>
struct HeldBlock {
  using V = Lanes<double>;
  using Chunk = Array<V, kCloverChunk>;

  Array<Chunk, N * N> chunks;

  LATKO_INLINE V get(int index) const { return real_at(chunks, index); }
  LATKO_INLINE void set(int index, const V& value) { real_at(chunks, index) = value; }
};

/// Gauss-Jordan elimination on the lower triangle, which stays that of a Hermitian matrix up to the
/// sign of what has been eliminated (the sweep operator). It ends with −A⁻¹, and the pivots
/// multiply to det A. A member is a chirality. With N = 0 it works in memory, for any colours.
template <int N>
struct InvertClover {
  FieldAccess<double> out;
  FieldAccess<double> in;
  int colors;
  int lanes;

  LATKO_INLINE V operator()(const Work& work) const {
    using Chunk = Array<V, kCloverChunk>;
    const int count = N > 0 ? N * N : colors * colors;
    const auto place = [&](int chunk) { return (work.member * count + chunk) * kCloverChunk; };
    V determinant;
    if constexpr (N > 0) {
      HeldBlock<N> a;
      for (int k = 0; k < count; ++k) a.chunks[k] = in.load_part<Chunk>(work.site, 0, place(k));
      determinant = invert(a, 2 * N);
      for (int k = 0; k < count; ++k) out.store_part(work.site, 0, place(k), a.chunks[k]);
    } else {
      for (int k = 0; k < count; ++k)
        out.store_part(work.site, 0, place(k), in.load_part<Chunk>(work.site, 0, place(k)));
      const StoredBlock<double> a(out, work.site, work.member);
      determinant = invert(a, 2 * colors);
    }
    V logarithm{};
    for (int lane = 0; lane < kWidthOf<V> && lane < lanes; ++lane)
      set_lane(logarithm, lane, std::log(std::fabs(lane_of(determinant, lane))));
    return logarithm;
  }

  template <class Block>
  LATKO_INLINE static V invert(Block& a, int size) {
    V determinant = broadcast<V>(1);
    for (int k = 0; k < size; ++k) determinant *= sweep(a, size, k);
    for (int i = 0; i < size * size; ++i) a.set(i, -a.get(i));
    return determinant;
  }

  /// Returns the pivot.
  template <class Block>
  LATKO_INLINE static V sweep(Block& a, int size, int k) {
    const V pivot = a.get(k * k + 2 * k);
    // Empty lanes hold zeros, and must not turn into NaN.
    const V reciprocal = pivot != 0 ? 1 / pivot : V{};
    // The rows go upward, as each needs the old column k of those above it.
    for (int i = size - 1; i >= 0; --i) {
      if (i == k) continue;
      const Complex<V> scaled = reciprocal * detail::entry_of(a, i, k);
      for (int j = 0; j <= i; ++j) {
        if (j != k)
          detail::set_entry(a, i, j,
                            detail::entry_of(a, i, j) - scaled * detail::entry_of(a, k, j));
      }
      detail::set_entry(a, i, k, scaled);
    }
    a.set(k * k + 2 * k, -reciprocal);
    return pivot;
  }
};

}  // namespace

CloverBuilder::CloverBuilder(const Geometry& geometry, Group group,
                             const WilsonParameters& parameters)
    : parameters_(parameters), leaves_(geometry, group, parameters.hop.rep) {
  detail::require(std::isfinite(parameters.mass) && std::isfinite(parameters.csw),
                  "the mass and csw must be finite numbers");
}

void CloverBuilder::fill(const Field<double>& clover, const GaugeField& gauge) {
  const int colors = leaves_.blocks().colors;
  const detail::SiteLayout& layout = gauge.geometry().layout();
  detail::require_shape("a clover term", clover, gauge.geometry(), {detail::clover_reals(colors)});
  const Field<double> sums = leaves_.sums(gauge);
  detail::for_each_site<V>(
      {"clover term", 15 * clover.local_reals(), sums.local_bytes() + clover.local_bytes()},
      {layout, Parity::all, kSpins * colors},
      BuildClover{clover.access(),
                  sums.access(),
                  colors,
                  leaves_.blocks().is_real,
                  layout,
                  {gauge.geometry(), gauge.boundary()},
                  4 + parameters_.mass,
                  parameters_.c_f - 1,
                  detail::gamma_products(-parameters_.csw / 16)});
}

Field<double> make_clover_term(const GaugeField& gauge, double mass, double csw,
                               Representation rep) {
  CloverBuilder builder(gauge.geometry(), gauge.group(),
                        {mass, csw, {kAntiperiodicTime, Recon::automatic, rep}});
  Field<double> clover(gauge.geometry(), {detail::clover_reals(dimension_of(rep, gauge.group()))},
                       "clover term");
  builder.fill(clover, gauge);
  synchronize();  // the kernels read the builder's fields
  return clover;
}

double invert_clover_term(const Field<double>& inverse, const Field<double>& clover) {
  const Geometry& geometry = clover.geometry();
  const int colors = detail::colors_of_blocks(clover);
  detail::require_shape("a clover inverse", inverse, geometry, clover.shape());
  const auto invert = [&](auto kernel) {
    kernel = {inverse.access(), clover.access(), colors, geometry.layout().lanes};
    return detail::sum_over_sites<V, 1>(
        geometry.reduction(),
        {"clover invert", 8 * colors * clover.local_reals(), 2 * clover.local_bytes()},
        {geometry.layout(), clover.parity(), 2}, kernel)[0];
  };
  if (colors == 2) return invert(InvertClover<2>{});
  return colors == 3 ? invert(InvertClover<3>{}) : invert(InvertClover<0>{});
}

Field<double> invert_clover_term(const Field<double>& clover) {
  const int colors = detail::colors_of_blocks(clover);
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

void multiply_clover_terms(const Field<double>& out, double kept, double weight,
                           const Field<double>& a, const Field<double>& b, double shift) {
  const int size = 2 * detail::colors_of_blocks(out);
  const detail::SiteLayout& layout = out.geometry().layout();
  for (const Field<double>* factor : {&a, &b}) {
    detail::require_shape("a clover product", factor->checkerboard(out.parity()), out.geometry(),
                          out.shape());
    detail::require(!out.overlaps(*factor), "a clover product needs a separate output");
  }
  detail::for_each_site<V>({"clover product", 4 * size * out.local_reals(), 3 * out.local_bytes()},
                           {layout, out.parity(), 2 * size},
                           MultiplyClover{out.access(), a.access(), b.access(), size, layout.lanes,
                                          kept, weight, shift});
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
