// A + i μ γ5, for the clover term A. As A commutes with γ5, the inverse is (A − i μ γ5) (A² +
// μ²)⁻¹.

#include <latko/operators/wilson/clover_term.hpp>

#include "clover_site.hpp"

namespace latko {
namespace {

template <class T>
struct CloverDiagonal : SiteDiagonalOf<CloverDiagonal, T> {
  Field<RealOf<T>> term;
  Field<RealOf<T>> inverted;  // A, or with a twisted mass A² + μ²
  double mu = 0;
  std::optional<CloverBuilder> builder;  // in the term that the others are made from
  double log_determinant = 0;
  SiteMultiplier<T> multiplier;

  CloverDiagonal() = default;
  CloverDiagonal(const CloverDiagonal<double>& exact, const SplitGrid* grid) : mu(exact.mu) {
    const auto made_from = [&](const Field<double>& field) {
      if constexpr (std::is_same_v<T, double>) {
        if (grid != nullptr) return grid->replicate(field);
      }
      return copy_of<RealOf<T>>(field, "clover term");
    };
    term = made_from(exact.term);
    inverted = made_from(exact.inverted);
  }

  std::optional<SiteFactor<T>> factor(Inverse inverse) const override {
    if (inverse == Inverse::no) return SiteFactor<T>{1, &term, mu};
    return mu == 0 ? SiteFactor<T>{1, &inverted} : SiteFactor<T>{1, &term, -mu, &inverted};
  }
  void apply(const Field<T>& out, const Field<T>& in, Inverse inverse, Dagger dagger) override {
    multiplier.apply(out, *factor(inverse), in, dagger);
  }

  /// Returns what `inverted` is to be the inverse of, which may be in its own place.
  Field<double> fill(CloverBuilder& with, const GaugeField& gauge) const {
    with.fill(term, gauge);
    if (mu == 0) return term;
    multiply_clover_terms(inverted, 0, 1, term, term, mu * mu);
    return inverted;
  }

  void update([[maybe_unused]] const GaugeField& gauge) override {
    if constexpr (std::is_same_v<T, double>) {
      const Field<double> matrix = fill(builder.value(), gauge);
      log_determinant = invert_clover_term(inverted.even(), matrix.even()) / (mu == 0 ? 1 : 2);
      invert_clover_term(inverted.odd(), matrix.odd());
    }
  }
  void follow(const SiteDiagonal<double>& exact) override {
    const auto& source = dynamic_cast<const CloverDiagonal<double>&>(exact);
    copy(term, source.term);
    copy(inverted, source.inverted);
  }

  double even_log_determinant() const override { return log_determinant; }
  double local_bytes() const override { return term.local_bytes() + inverted.local_bytes(); }
};

}  // namespace

std::unique_ptr<SiteDiagonal<double>> make_clover_diagonal(const GaugeField& gauge,
                                                           const WilsonParameters& parameters) {
  const Geometry& geometry = gauge.geometry();
  const FieldShape shape{detail::clover_reals(dimension_of(parameters.hop.rep, gauge.group()))};
  auto clover = std::make_unique<CloverDiagonal<double>>();
  clover->mu = parameters.mu;
  clover->term = Field<double>(geometry, shape, "clover term");
  if (parameters.mu != 0) clover->inverted = Field<double>(geometry, shape, "clover square");
  // An operator that is never updated should not keep the builder's work fields.
  CloverBuilder once(geometry, gauge.group(), parameters);
  clover->inverted = invert_clover_term(clover->fill(once, gauge));
  clover->builder.emplace(geometry, gauge.group(), parameters);
  return clover;
}

}  // namespace latko
