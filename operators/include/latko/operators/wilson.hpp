#pragma once

#include <latko/operators/even_odd_operator.hpp>
#include <latko/operators/wilson/site_diagonal.hpp>
#include <latko/operators/wilson/stencil_operator.hpp>
#include <latko/operators/wilson/wilson_parameters.hpp>

namespace latko {

/// κ = 1 / (2 m + 8)
double mass_from_kappa(double kappa);

/// The A of such an operator.
std::unique_ptr<SiteDiagonal<double>> make_diagonal(const GaugeField& gauge,
                                                    const WilsonParameters& parameters);

/// The Wilson and Wilson-clover operators D = A − H / 2, with H as in wilson_hop.hpp and A as in
/// clover_term.hpp; without a clover term, A = 4 + m. A twisted mass adds i μ γ5 to it. The Schur
/// form is A_oo − H A_ee⁻¹ H / 4.
///
/// Changes to the gauge field reach the operator only through `update`.
class Wilson : public WilsonTypeOperator {
 public:
  Wilson(const GaugeField& gauge, const WilsonParameters& parameters);
  /// With an A of the application's own.
  Wilson(const GaugeField& gauge, std::unique_ptr<SiteDiagonal<double>> diagonal,
         const HopOptions& hop);

  const Geometry& geometry() const override;
  FieldShape shape(int vectors) const override;
  TimeBoundary time_boundary() const override;
  StencilSchur& schur() override;

  void apply(const Field<double>& out, const Field<double>& in, Dagger dagger) override;
  void reduce_source(const Field<double>& b) override;
  void reconstruct(const Field<double>& x, const Field<double>& z, const Field<double>& b) override;

  void update(const GaugeField& gauge) override;
  void reconstruct_for_force(const Field<double>& y, const Field<double>& x) override;

  const SiteDiagonal<double>& diagonal() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace latko
