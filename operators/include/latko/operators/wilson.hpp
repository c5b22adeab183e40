#pragma once

#include <latko/operators/wilson_hop.hpp>

namespace latko {

struct WilsonParameters {
  double mass = 0;
  BoundaryPhases boundary = kAntiperiodicTime;
  Recon recon = Recon::automatic;
};

/// κ = 1 / (2 m + 8)
double mass_from_kappa(double kappa);

/// The Schur form of the Wilson operator on the odd sites: M = d − H_oe H_eo / (4 d), d = 4 + m.
template <class T>
class WilsonSchur : public LinearOperator<T> {
 public:
  WilsonSchur(const GaugeField& gauge, const WilsonParameters& parameters);

  void apply(const Field<T>& out, const Field<T>& in, Dagger dagger) override;
  void apply_with_norm2(Scalars& norms, const Field<T>& out, const Field<T>& in,
                        Dagger dagger) override;

 private:
  friend class Wilson;
  void run(Scalars* norms, const Field<T>& out, const Field<T>& in, Dagger dagger);

  double diagonal_;
  WilsonHop<T> hop_;
  detail::Scratch<T> even_;
};

/// The Wilson operator D = (4 + m) − H / 2, with H as in WilsonHop.
class Wilson : public EvenOddOperator {
 public:
  Wilson(const GaugeField& gauge, const WilsonParameters& parameters) : schur_(gauge, parameters) {}

  const Geometry& geometry() const override { return schur_.hop_.geometry(); }
  FieldShape shape(int vectors) const override {
    return spinor_shape(schur_.hop_.colors(), vectors);
  }
  LinearOperator<double>& schur() override { return schur_; }

  void apply(const Field<double>& out, const Field<double>& in, Dagger dagger) override;
  void reduce_source(const Field<double>& b) override;
  void reconstruct(const Field<double>& x, const Field<double>& b) override;

 private:
  WilsonSchur<double> schur_;
};

}  // namespace latko
