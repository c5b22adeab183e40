#include <latko/operators/wilson/clover_derivative.hpp>

#include <latko/core/detail/lattice/open_ends.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/core/vector_ops.hpp>
#include <latko/operators/wilson/clover_term.hpp>

#include "clover_site.hpp"
#include "clover_spin.hpp"

namespace latko {
namespace {

using detail::FieldAccess;
using detail::kPlanes;
using detail::StoredBlock;
using detail::Work;
using V = Lanes<double>;

/// Ā += weight (y x† + x y†) / 2. A member is a row of one of the two blocks.
struct AddOuterProducts {
  FieldAccess<double> clover_bar;
  FieldAccess<double> y;  // a member is a complex number
  FieldAccess<double> x;
  int size;  // of a block
  double weight;

  LATKO_INLINE void operator()(const Work& work) const {
    const int i = work.member % size;
    const StoredBlock<double> block(clover_bar, work.site, work.member / size);
    const auto y_i = weight / 2 * y.load<Complex<V>>(work.site, work.member);
    const auto x_i = weight / 2 * x.load<Complex<V>>(work.site, work.member);
    for (int j = 0; j <= i; ++j) {
      const int other = work.member - i + j;
      set_entry(block, i, j,
                entry_of(block, i, j) + y_i * conj(x.load<Complex<V>>(work.site, other)) +
                    x_i * conj(y.load<Complex<V>>(work.site, other)));
    }
  }
};

/// The derivative with respect to the sum C of a plane's leaves: Ā traced with the conjugate of
/// γ_μ γ_ν over spin. A member is a row of a plane's matrix.
struct TraceSpin {
  detail::SiteLayout layout;
  FieldAccess<double> sums_bar;
  FieldAccess<double> clover_bar;
  int colors;
  bool is_real;
  detail::OpenEnds ends;
  Array<Array<detail::SpinBlock, kPlanes>, 2> gammas;

  LATKO_INLINE void operator()(const Work& work) const {
    const int plane = work.member / colors;
    const int a = work.member % colors;
    const V is_inside = 1 - ends.at_end<V>(layout, work.site);
    for (int b = 0; b < colors; ++b) {
      Complex<V> sum{};
      LATKO_UNROLL_BY(8)
      for (int spins = 0; spins < 8; ++spins) {
        const int row = spins / 2 % 2;
        const int column = spins % 2;
        const Complex<double> spin = gammas[spins / 4][plane][row][column];
        if (spin.re == 0 && spin.im == 0) continue;
        const StoredBlock<double> block(clover_bar, work.site, spins / 4);
        sum = multiply_add(broadcast<V>(conj(spin)),
                           entry_of(block, row * colors + a, column * colors + b), sum);
      }
      if (is_real) {
        sums_bar.store_real(work.site, plane, a * colors + b, is_inside * sum.re);
      } else {
        sums_bar.store_part(work.site, plane, 2 * (a * colors + b), is_inside * sum);
      }
    }
  }
};

}  // namespace

CloverDerivative::CloverDerivative(const Geometry& geometry, Group group, double csw,
                                   Representation rep)
    : csw_(csw),
      leaves_(geometry, group, rep),
      clover_bar_(geometry, {detail::clover_reals(leaves_.blocks().colors)}, "clover derivative"),
      sums_bar_(geometry, leaves_.blocks().shape(kPlanes), "leaf derivative") {}

void CloverDerivative::add_product(double weight, const Field<double>& y, const Field<double>& x) {
  const Geometry& geometry = clover_bar_.geometry();
  const int colors = leaves_.blocks().colors;
  detail::require_shape("a clover force", y, geometry, spinor_shape(colors));
  detail::require_shape("a clover force", x, geometry, spinor_shape(colors));
  detail::for_each_site<V>({"clover outer", 9 * clover_bar_.local_reals(),
                            2 * (clover_bar_.local_bytes() + x.local_bytes())},
                           {geometry.layout(), Parity::all, kSpins * colors},
                           AddOuterProducts{clover_bar_.access(), y.access().in_chunks(2),
                                            x.access().in_chunks(2), 2 * colors, weight});
}

void CloverDerivative::add_log_determinant(double weight, const SiteFactor<double>& inverse) {
  // Ā is the Hermitian part of the inverse.
  if (inverse.inner == nullptr) return axpby(clover_bar_.even(), weight, inverse.blocks->even(), 1);
  multiply_clover_terms(clover_bar_.even(), 1, weight, *inverse.blocks, *inverse.inner, 0);
}

void CloverDerivative::discard() { set_zero(clover_bar_); }

void CloverDerivative::flush(const ForceTarget& target, const GaugeField& gauge) {
  const Geometry& geometry = clover_bar_.geometry();
  const detail::MatrixBlocks& blocks = leaves_.blocks();
  detail::for_each_site<V>({"clover trace", 24 * clover_bar_.local_reals(),
                            clover_bar_.local_bytes() + sums_bar_.local_bytes()},
                           {geometry.layout(), Parity::all, kPlanes * blocks.colors},
                           TraceSpin{geometry.layout(),
                                     sums_bar_.access(),
                                     clover_bar_.access(),
                                     blocks.colors,
                                     blocks.is_real,
                                     {geometry, gauge.boundary()},
                                     detail::gamma_products(-csw_ / 8)});
  set_zero(clover_bar_);
  leaves_.backward(target, gauge, sums_bar_);
}

}  // namespace latko
