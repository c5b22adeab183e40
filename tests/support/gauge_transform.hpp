#pragma once

#include "support/lattices.hpp"

namespace latko::test {

/// A random gauge field, and a random g(x) that is applied on the host.
class GaugeTransform {
 public:
  GaugeTransform(const Geometry& geometry, int colors)
      : geometry_(geometry),
        n_(colors),
        whole_(alone(), geometry.size()),
        g_(as_formula(random_gauge(whole_, colors, {77}).links())) {}

  GaugeField original() const { return random_gauge(geometry_, n_, {kSeed}); }

  GaugeField transformed() const {
    GaugeField result(geometry_, n_);
    copy(result.links(), links(original().links(), 1));
    return result;
  }

  /// g(x) X_μ(x) g(x + span μ)†
  Field<double> links(const Field<double>& field, int span) const {
    const Formula u = as_formula(field);
    return make_field(geometry_, field.shape(), [&](const Coordinate& x, int mu, int entry) {
      const Coordinate next = shifted(x, mu, span, geometry_.size());
      Number sum = 0;
      for (int kl = 0; kl < n_ * n_; ++kl) {
        sum += g_(x, 0, entry / n_ * n_ + kl / n_) * u(x, mu, kl) *
               std::conj(g_(next, 0, entry % n_ * n_ + kl % n_));
      }
      return sum;
    });
  }

  /// g(x) ψ(x)
  Field<double> operator()(const Field<double>& psi) const {
    const Formula local = as_formula(psi);
    return make_field(geometry_, psi.shape(), [&](const Coordinate& x, int member, int component) {
      const int color = component % n_;
      Number sum = 0;
      for (int k = 0; k < n_; ++k)
        sum += g_(x, 0, color * n_ + k) * local(x, member, component - color + k);
      return sum;
    });
  }

 private:
  static constexpr std::uint64_t kSeed = 78;

  Geometry geometry_;
  int n_;
  Geometry whole_;
  Formula g_;
};

}  // namespace latko::test
