#include <latko/operators/wilson.hpp>

#include <cmath>

#include <latko/operators/hop/boundary.hpp>
#include <latko/operators/wilson/clover_term.hpp>
#include <latko/operators/wilson/wilson_hop.hpp>

#include "hop/schur_family.hpp"

namespace latko {
namespace {

using detail::require;

template <class T>
struct WilsonSchur {
  using Clover = Field<RealOf<T>>;

  WilsonHop<T> hop;
  double diagonal;
  Clover clover = {};  // on the odd sites at least; empty without a clover term
  Clover even_inverse = {};
  detail::Scratch<T> even = {};

  static WilsonSchur from(const WilsonSchur<double>& exact) {
    WilsonSchur schur{WilsonHop<T>::from(exact.hop), exact.diagonal};
    if (exact.clover.empty()) return schur;
    schur.clover = copy_of<RealOf<T>>(exact.clover.odd(), "clover term");
    schur.even_inverse = copy_of<RealOf<T>>(exact.even_inverse, "clover term");
    return schur;
  }

  static WilsonSchur from(const WilsonSchur& exact, const SplitGrid& grid) {
    WilsonSchur schur{WilsonHop<T>::from(exact.hop, grid), exact.diagonal};
    if (exact.clover.empty()) return schur;
    schur.clover = grid.replicate(exact.clover.odd());
    schur.even_inverse = grid.replicate(exact.even_inverse);
    return schur;
  }

  void update(const WilsonSchur<double>& exact) {
    hop.update(exact.hop);
    if (clover.empty()) return;
    copy(clover, exact.clover.odd());
    copy(even_inverse, exact.even_inverse);
  }

  /// out = scale · A_ee⁻¹ H in
  void eliminate(const Field<T>& out, double scale, const Field<T>& in, Dagger dagger) {
    if (clover.empty()) {
      hop.apply(out, in, dagger, {scale / diagonal});
    } else {
      hop.apply(out, in, dagger, {scale}, {&even_inverse});
    }
  }

  double local_bytes() const {
    return hop.local_bytes() + (clover.empty() ? 0 : 2 * even_inverse.local_bytes());
  }

  /// out = A same + scale · H other
  void add_diagonal(const Field<T>& out, const Field<T>& same, double scale, const Field<T>& other,
                    Dagger dagger, Scalars* norms) {
    if (clover.empty()) {
      hop.apply(out, other, dagger, {scale, &same, diagonal, norms});
    } else {
      hop.apply(out, other, dagger, {scale, &same, 1, norms}, {&clover, CloverFactor<T>::addend});
    }
  }

  void run(Scalars* norms, const Field<T>& out, const Field<T>& in, Dagger dagger) {
    const Field<T> middle = even.opposite_to(in);
    eliminate(middle, 1, in, dagger);
    add_diagonal(out, in, -0.25, middle, dagger, norms);
  }
};

WilsonSchur<double> make_schur(const GaugeField& gauge, const WilsonParameters& parameters) {
  require(std::isfinite(parameters.mass), "the mass is not a finite number");
  require(parameters.mass != -4, "at a mass of -4 the Wilson operator has no even-odd form");
  check_boundary(parameters.hop.boundary);
  WilsonSchur<double> schur{WilsonHop<double>(gauge, parameters.hop), 4 + parameters.mass};
  if (parameters.csw != 0) {
    schur.clover = make_clover_term(gauge, parameters.mass, parameters.csw, parameters.hop.rep);
    schur.even_inverse = invert_clover_term(schur.clover.even());
  }
  return schur;
}

}  // namespace

double mass_from_kappa(double kappa) {
  require(std::isfinite(kappa) && kappa > 0, "kappa must be a positive number, not ", kappa,
          kappa < 0 ? "; is it the mass?" : "");
  return 1 / (2 * kappa) - 4;
}

struct Wilson::State {
  detail::SchurFamily<WilsonSchur> family;
  CloverBuilder builder;
  double even_log_determinant = 0;
};

Wilson::Wilson(const GaugeField& gauge, const WilsonParameters& parameters)
    : state_(new State{detail::SchurFamily<WilsonSchur>(make_schur(gauge, parameters)),
                       {gauge.geometry(), parameters.mass, parameters.csw, parameters.hop.rep}}) {}

const Geometry& Wilson::geometry() const { return state_->family.exact.hop.geometry(); }

FieldShape Wilson::shape(int vectors) const {
  return spinor_shape(state_->family.exact.hop.colors(), vectors);
}

MixedOperator& Wilson::schur() { return state_->family; }

void Wilson::apply(const Field<double>& out, const Field<double>& in, Dagger dagger) {
  require(!out.overlaps(in), "the Wilson operator cannot work in place: give it another output");
  for (const Parity parity : {Parity::even, Parity::odd}) {
    state_->family.exact.add_diagonal(out.checkerboard(parity), in.checkerboard(parity), -0.5,
                                      in.checkerboard(opposite(parity)), dagger, nullptr);
  }
}

void Wilson::reduce_source(const Field<double>& b) {
  WilsonSchur<double>& exact = state_->family.exact;
  const bool has_clover = !exact.clover.empty();
  if (has_clover) apply_clover_term(b.even(), exact.even_inverse, b.even());
  const Field<double> odd = b.odd();
  exact.hop.apply(odd, b.even(), Dagger::no, {has_clover ? 0.5 : 0.5 / exact.diagonal, &odd});
}

void Wilson::reconstruct(const Field<double>& x, const Field<double>& z, const Field<double>& b) {
  WilsonSchur<double>& exact = state_->family.exact;
  const bool has_clover = !exact.clover.empty();
  axpby(x.odd(), 1, z, 1);
  const Field<double> even = b.even();
  const double scale = has_clover ? 1 : 1 / exact.diagonal;
  exact.hop.apply(x.even(), x.odd(), Dagger::no, {0.5 * scale, &even, scale});
  if (has_clover) apply_clover_term(x.even(), exact.even_inverse, x.even());
}

void Wilson::update(const GaugeField& gauge) {
  WilsonSchur<double>& exact = state_->family.exact;
  exact.hop.update(gauge);
  if (!exact.clover.empty()) {
    state_->builder.fill(exact.clover, gauge);
    state_->even_log_determinant = invert_clover_term(exact.even_inverse, exact.clover.even());
  }
  state_->family.update_lower_precisions();
}

void Wilson::extend(const Field<double>& y, const Field<double>& x) {
  state_->family.exact.eliminate(y.even(), 0.5, y.odd(), Dagger::yes);
  state_->family.exact.eliminate(x.even(), 0.5, x.odd(), Dagger::no);
}

const Field<double>& Wilson::even_inverse() const { return state_->family.exact.even_inverse; }

double Wilson::even_log_determinant() const { return state_->even_log_determinant; }

}  // namespace latko
