#include <latko/operators/wilson.hpp>

#include <cmath>

#include <latko/operators/hop/boundary.hpp>
#include <latko/operators/wilson/clover_term.hpp>
#include <latko/operators/wilson/wilson_hop.hpp>

#include "hop/schur_family.hpp"

namespace latko {
namespace {

using detail::require;

/// A = 4 + m
template <class T>
struct MassTerm : SiteDiagonalOf<MassTerm, T> {
  double diagonal;

  explicit MassTerm(double mass) : diagonal(4 + mass) {}
  MassTerm(const MassTerm<double>& exact, const SplitGrid* /*grid*/) : diagonal(exact.diagonal) {}

  std::optional<SiteFactor<T>> factor(Inverse inverse) const override {
    return SiteFactor<T>{inverse == Inverse::yes ? 1 / diagonal : diagonal};
  }
  void apply(const Field<T>& out, const Field<T>& in, Inverse inverse, Dagger /*real*/) override {
    if (!out.overlaps(in)) copy(out, in);
    axpby(out, 0, out, factor(inverse)->number);
  }
};

std::unique_ptr<SiteDiagonal<double>> diagonal_of(const GaugeField& gauge,
                                                  const WilsonParameters& parameters) {
  require(std::isfinite(parameters.mass), "the mass is not a finite number");
  require(parameters.mass != -4, "at a mass of -4 the Wilson operator has no even-odd form");
  if (parameters.csw == 0) return std::make_unique<MassTerm<double>>(parameters.mass);
  return make_clover_diagonal(gauge, parameters.mass, parameters.csw, parameters.hop.rep);
}

/// D as a stencil, and its Schur form.
template <class T>
struct WilsonSchur : StencilOperator<T> {
  WilsonHop<T> hop;
  std::unique_ptr<SiteDiagonal<T>> diagonal;
  detail::Scratch<T> even;

  WilsonSchur(WilsonHop<T> h, std::unique_ptr<SiteDiagonal<T>> a)
      : hop(std::move(h)), diagonal(std::move(a)) {}
  WilsonSchur(const WilsonSchur<double>& exact, const SplitGrid* grid) : hop(exact.hop, grid) {
    exact.diagonal->copy_to(diagonal, grid);
  }

  void update(const WilsonSchur<double>& exact) {
    hop.update(exact.hop);
    diagonal->follow(*exact.diagonal);
  }

  double local_bytes() const { return hop.local_bytes() + diagonal->local_bytes(); }

  /// out = scale · A_ee⁻¹ H in
  void eliminate(const Field<T>& out, double scale, const Field<T>& in, Dagger dagger) {
    const auto inverse = diagonal->factor(Inverse::yes);
    const SiteFactor<T> fused = inverse.value_or(SiteFactor<T>{});
    hop.apply(out, in, dagger, times(scale * fused.number), {fused.blocks});
    if (!inverse) diagonal->apply(out, out, Inverse::yes, dagger);
  }

  /// out = A same + scale · H other
  void add_diagonal(const Field<T>& out, const Field<T>& same, double scale, const Field<T>& other,
                    Dagger dagger, Scalars* norms) {
    const auto a = diagonal->factor(Inverse::no);
    const SiteFactor<T> fused = a.value_or(SiteFactor<T>{});
    if (!a) diagonal->apply(out, same, Inverse::no, dagger);
    hop.apply(out, other, dagger, times(scale).plus(fused.number, a ? same : out).with_sums(norms),
              {fused.blocks, CloverFactor<T>::addend});
  }

  /// The Schur form.
  void run(Scalars* norms, const Field<T>& out, const Field<T>& in, Dagger dagger) {
    const Field<T> middle = even.opposite_to(in);
    eliminate(middle, 1, in, dagger);
    add_diagonal(out, in, -0.25, middle, dagger, norms);
  }

  void apply(const Field<T>& out, const Field<T>& in, Dagger dagger) override {
    for (const Parity parity : checkerboards(out, in)) {
      add_diagonal(out.checkerboard(parity), in.checkerboard(parity), -0.5,
                   in.checkerboard(opposite(parity)), dagger, nullptr);
    }
  }

  void apply_diagonal(const Field<T>& out, const Field<T>& in) override {
    for (const Parity parity : checkerboards(out, in))
      diagonal->apply(out.checkerboard(parity), in.checkerboard(parity), Inverse::no, Dagger::no);
  }

  void apply_direction(const Field<T>& out, const Field<T>& in, int direction) override {
    for (const Parity parity : checkerboards(out, in))
      hop.apply_direction(out.checkerboard(parity), in.checkerboard(opposite(parity)), direction,
                          times(-0.5));
  }

  static std::array<Parity, 2> checkerboards(const Field<T>& out, const Field<T>& in) {
    require(!out.overlaps(in), "the Wilson operator cannot work in place: give it another output");
    return {Parity::even, Parity::odd};
  }
};

}  // namespace

double mass_from_kappa(double kappa) {
  require(std::isfinite(kappa) && kappa > 0, "kappa must be a positive number, not {}{}", kappa,
          kappa < 0 ? "; is it the mass?" : "");
  return 1 / (2 * kappa) - 4;
}

struct Wilson::State : detail::SchurFamily<WilsonSchur> {
  using SchurFamily::SchurFamily;
};

Wilson::Wilson(const GaugeField& gauge, const WilsonParameters& parameters)
    : Wilson(gauge, diagonal_of(gauge, parameters), parameters.hop) {}

Wilson::Wilson(const GaugeField& gauge, std::unique_ptr<SiteDiagonal<double>> diagonal,
               const HopOptions& hop) {
  require(diagonal != nullptr, "a Wilson operator needs a site-diagonal term");
  check_boundary(hop.boundary);
  state_ = std::make_shared<State>(
      WilsonSchur<double>(WilsonHop<double>(gauge, hop), std::move(diagonal)));
}

const Geometry& Wilson::geometry() const { return state_->exact.hop.geometry(); }

FieldShape Wilson::shape(int vectors) const {
  return spinor_shape(state_->exact.hop.colors(), vectors);
}

MixedOperator& Wilson::schur() { return *state_; }

StencilOperator<double>& Wilson::stencil() { return state_->exact; }

StencilOperator<float>* Wilson::stencil_in_single() { return state_->in_precision<float>(); }

const SiteDiagonal<double>& Wilson::diagonal() const { return *state_->exact.diagonal; }

void Wilson::apply(const Field<double>& out, const Field<double>& in, Dagger dagger) {
  stencil().apply(out, in, dagger);
}

void Wilson::reduce_source(const Field<double>& b) {
  state_->exact.diagonal->apply(b.even(), b.even(), Inverse::yes, Dagger::no);
  state_->exact.hop.apply(b.odd(), b.even(), Dagger::no, times(0.5).plus(1, b.odd()));
}

void Wilson::reconstruct(const Field<double>& x, const Field<double>& z, const Field<double>& b) {
  axpby(x.odd(), 1, z, 1);
  state_->exact.hop.apply(x.even(), x.odd(), Dagger::no, times(0.5).plus(1, b.even()));
  state_->exact.diagonal->apply(x.even(), x.even(), Inverse::yes, Dagger::no);
}

void Wilson::update(const GaugeField& gauge) {
  state_->exact.hop.update(gauge);
  state_->exact.diagonal->update(gauge);
  state_->update_lower_precisions();
}

void Wilson::reconstruct_for_force(const Field<double>& y, const Field<double>& x) {
  state_->exact.eliminate(y.even(), 0.5, y.odd(), Dagger::yes);
  state_->exact.eliminate(x.even(), 0.5, x.odd(), Dagger::no);
}

}  // namespace latko
