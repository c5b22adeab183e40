#include <latko/operators/wilson/clover_term.hpp>

namespace latko {
namespace {

template <class T>
struct CloverDiagonal : SiteDiagonalOf<CloverDiagonal, T> {
  Field<RealOf<T>> term;
  Field<RealOf<T>> inverted;
  std::optional<CloverBuilder> builder;  // in the term that the others are made from
  double log_determinant = 0;
  SiteMultiplier<T> multiplier;

  CloverDiagonal() = default;
  CloverDiagonal(const CloverDiagonal<double>& exact, const SplitGrid* grid) {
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
    return SiteFactor<T>{1, inverse == Inverse::yes ? &inverted : &term};
  }
  void apply(const Field<T>& out, const Field<T>& in, Inverse inverse, Dagger dagger) override {
    multiplier.apply(out, *factor(inverse), in, dagger);
  }

  void update([[maybe_unused]] const GaugeField& gauge) override {
    if constexpr (std::is_same_v<T, double>) {
      builder.value().fill(term, gauge);
      log_determinant = invert_clover_term(inverted.even(), term.even());
      invert_clover_term(inverted.odd(), term.odd());
    }
  }
  void follow(const SiteDiagonal<double>& exact) override {
    copy(term, *exact.factor(Inverse::no)->blocks);
    copy(inverted, *exact.factor(Inverse::yes)->blocks);
  }

  double even_log_determinant() const override { return log_determinant; }
  double local_bytes() const override { return term.local_bytes() + inverted.local_bytes(); }
};

}  // namespace

std::unique_ptr<SiteDiagonal<double>> make_clover_diagonal(const GaugeField& gauge, double mass,
                                                           double csw, Representation rep) {
  auto clover = std::make_unique<CloverDiagonal<double>>();
  clover->term = make_clover_term(gauge, mass, csw, rep);
  clover->inverted = invert_clover_term(clover->term);
  clover->builder.emplace(gauge.geometry(), gauge.group(), mass, csw, rep);
  return clover;
}

}  // namespace latko
