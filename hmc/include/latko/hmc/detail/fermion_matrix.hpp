#pragma once

#include <latko/hmc/fermion_action.hpp>
#include <latko/solvers/multi_shift.hpp>

namespace latko::detail {

/// A positive matrix K of the gauge field, whose determinant is a power of a Dirac operator's. It
/// adds derivatives to the collector of the term that owns it.
class FermionMatrix {
 public:
  virtual ~FermionMatrix() = default;

  /// A new vector that K acts on.
  Field<double> make_vector() const { return {geometry_, shape_, "pseudofermion"}; }

  /// Gaussian noise with the covariance K + shift. It uses one stream.
  virtual void draw(const Field<double>& out, double shift, const RandomKey& key) = 0;

  /// Adds the derivative of weight × x† K x.
  virtual void add_derivative(double weight, const Field<double>& x) = 0;

  /// x[i] = (K + shifts[i])⁻¹ b. Throws a ConvergenceError if it misses the tolerance.
  void solve(const std::vector<Field<double>>& x, const Field<double>& b, const Scalars& shifts,
             double tolerance);

  /// The same for x = K⁻¹ b, by any method, so it leaves no spectrum.
  virtual void invert(const Field<double>& x, const Field<double>& b, double tolerance) {
    solve({x}, b, {0.0}, tolerance);
  }

  virtual MixedOperator& k() = 0;
  /// The ends of the spectrum of K, as estimated by the last solve.
  Spectrum spectrum() const { return solver_.value().spectrum(); }
  std::int64_t iterations() const { return iterations_; }

 protected:
  FermionMatrix(Geometry geometry, const FieldShape& shape, const Action& fermion)
      : geometry_(std::move(geometry)),
        shape_(shape),
        sloppy_(precision_names().at(fermion.word("sloppy"))) {}

  MultiShiftResult try_cg(const std::vector<Field<double>>& x, const Field<double>& b,
                          const Scalars& shifts, double tolerance, int max_iterations);

 private:
  Geometry geometry_;
  FieldShape shape_;
  Precision sloppy_;
  std::optional<MultiShiftSolver> solver_;
  std::int64_t iterations_ = 0;
};

/// K = M† M for a square M.
class FactoredMatrix : public FermionMatrix {
 public:
  virtual LinearOperator<double>& m() = 0;

  /// Adds the derivative of weight × Re y† M x.
  virtual void add_factor_derivative(double weight, const Field<double>& y,
                                     const Field<double>& x) = 0;

  /// Adds the derivative of weight × Re y† K x.
  void add_mixed_derivative(double weight, const Field<double>& y, const Field<double>& x);

  void add_derivative(double weight, const Field<double>& x) override {
    add_through(2 * weight, x, x);
  }
  void draw(const Field<double>& out, double shift, const RandomKey& key) override;

 protected:
  using FermionMatrix::FermionMatrix;

 private:
  /// Adds the derivative of weight × Re (M y)† M x, with M y held fixed.
  void add_through(double weight, const Field<double>& y, const Field<double>& x);

  Scratch<double> work_;
};

/// Draws from exp(−ξ† ξ).
void draw_noise(const Field<double>& out, const RandomKey& key);

}  // namespace latko::detail
