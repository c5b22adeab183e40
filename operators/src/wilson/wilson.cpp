#include <latko/operators/wilson.hpp>

#include <cmath>

#include <latko/operators/hop/boundary.hpp>
#include <latko/operators/wilson/clover_term.hpp>

#include "wilson_schur.hpp"

namespace latko {
namespace {

using detail::require;

/// A = a + i μ γ5
template <class T>
struct MassTerm : SiteDiagonalOf<MassTerm, T> {
  double a;
  double mu;
  SiteMultiplier<T> multiplier;

  MassTerm(double diagonal, double twisted_mass) : a(diagonal), mu(twisted_mass) {}
  MassTerm(const MassTerm<double>& exact, const SplitGrid* /*grid*/)
      : MassTerm(exact.a, exact.mu) {}

  std::optional<SiteFactor<T>> factor(Inverse inverse) const override {
    if (inverse == Inverse::no) return SiteFactor<T>{a, nullptr, mu / a};
    return SiteFactor<T>{1 / (a + mu * mu / a), nullptr, -mu / a};
  }
  void apply(const Field<T>& out, const Field<T>& in, Inverse inverse, Dagger dagger) override {
    multiplier.apply(out, *factor(inverse), in, dagger);
  }
};

}  // namespace

std::unique_ptr<SiteDiagonal<double>> make_diagonal(const GaugeField& gauge,
                                                    const WilsonParameters& parameters) {
  require(std::isfinite(parameters.mass), "the mass is not a finite number");
  require(std::isfinite(parameters.mu) && std::isfinite(parameters.c_f),
          "mu and c_f must be finite numbers");
  require(parameters.mass != -4, "at a mass of -4 the Wilson operator has no even-odd form");
  require(parameters.c_f == 1 || gauge.is_open(),
          "c_f is for open boundaries, but the gauge field is periodic");
  if (parameters.csw != 0 || parameters.c_f != 1) return make_clover_diagonal(gauge, parameters);
  return std::make_unique<MassTerm<double>>(4 + parameters.mass, parameters.mu);
}

double mass_from_kappa(double kappa) {
  require(std::isfinite(kappa) && kappa > 0, "kappa must be a positive number, not {}{}", kappa,
          kappa < 0 ? "; is it the mass?" : "");
  return 1 / (2 * kappa) - 4;
}

struct Wilson::State : detail::WilsonFamily {
  using WilsonFamily::WilsonFamily;
};

Wilson::Wilson(const GaugeField& gauge, const WilsonParameters& parameters)
    : Wilson(gauge, make_diagonal(gauge, parameters), parameters.hop) {}

Wilson::Wilson(const GaugeField& gauge, std::unique_ptr<SiteDiagonal<double>> diagonal,
               const HopOptions& hop) {
  require(diagonal != nullptr, "a Wilson operator needs a site-diagonal term");
  check_boundary(hop.boundary);
  state_ = std::make_shared<State>(
      detail::WilsonSchur<double>(WilsonHop<double>(gauge, hop), std::move(diagonal)));
}

const Geometry& Wilson::geometry() const { return state_->exact.hop.geometry(); }

FieldShape Wilson::shape(int vectors) const {
  return spinor_shape(state_->exact.hop.colors(), vectors);
}

TimeBoundary Wilson::time_boundary() const { return state_->exact.hop.kind().boundary; }

StencilSchur& Wilson::schur() { return *state_; }

const SiteDiagonal<double>& Wilson::diagonal() const { return *state_->exact.diagonal; }

void Wilson::apply(const Field<double>& out, const Field<double>& in, Dagger dagger) {
  state_->exact.apply(out, in, dagger);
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

void Wilson::update(const GaugeField& gauge) { state_->update(gauge); }

void Wilson::reconstruct_for_force(const Field<double>& y, const Field<double>& x) {
  state_->exact.eliminate(y.even(), y.odd(), Dagger::yes, times(0.5));
  state_->exact.eliminate(x.even(), x.odd(), Dagger::no, times(0.5));
}

}  // namespace latko
