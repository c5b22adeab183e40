#pragma once

#include <latko/operators/even_odd_operator.hpp>
#include <latko/operators/hop/hop_options.hpp>

namespace latko {

struct MobiusParameters {
  double mass = 0;
  int ls = 12;  ///< 2 to 48
  double m5 = 1.8;
  /// Shamir's action is b5 = 1, c5 = 0.
  double b5 = 1.5;
  double c5 = 0.5;
  HopOptions hop = {};
};

/// Throws unless M5 is positive.
void check_domain_wall_height(double m5);

/// The Möbius domain-wall operator. With W the Wilson operator of mass −M5,
///
///     D = W (b + c S) + 1 − S        (S ψ)_s = P− ψ_{s+1} + P+ ψ_{s−1},
///
/// where ψ_Ls stands for −m ψ_0 and ψ_{−1} for −m ψ_{Ls−1}. The Schur form is 1 − H K H K / 4, with
/// K = (b + c S) D_ee⁻¹ and the preconditioner R = D_oo⁻¹.
///
/// A physical source η gives b = (1 − c W) B, where B_0 = P+ η and B_{Ls−1} = P− η. The physical
/// solution is P− ψ_0 + P+ ψ_{Ls−1}. Changes to the gauge field reach the operator only
/// through `update`.
class Mobius : public WilsonTypeOperator {
 public:
  Mobius(const GaugeField& gauge, const MobiusParameters& parameters);

  const Geometry& geometry() const override;
  FieldShape shape(int vectors) const override;
  TimeBoundary time_boundary() const override;
  MixedOperator& schur() override;

  void apply(const Field<double>& out, const Field<double>& in, Dagger dagger) override;
  void reduce_source(const Field<double>& b) override;
  void reconstruct(const Field<double>& x, const Field<double>& z, const Field<double>& b) override;
  void import_source(const Field<double>& b, const Field<double>& source) override;
  void export_solution(const Field<double>& solution, const Field<double>& x) override;

  void update(const GaugeField& gauge) override;
  void reconstruct_for_force(const Field<double>& y, const Field<double>& x) override;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace latko
