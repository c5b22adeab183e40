#pragma once

#include <latko/core/lattice/gauge_kind.hpp>
#include <latko/operators/linear_operator.hpp>

namespace latko {

/// A system D x = b on all sites, whose even sites can be eliminated. `apply` is D, and
///
///     M = (D_oo − D_oe D_ee⁻¹ D_eo) R        M z = b_o − D_oe D_ee⁻¹ b_e        x_o = R z
///
/// is its Schur form, with a preconditioner R that the operator may choose. The residuals of the
/// two systems are equal once x_e is reconstructed.
class EvenOddOperator : public LinearOperator<double> {
 public:
  virtual const Geometry& geometry() const = 0;

  /// The shape of a set of `vectors` vectors that D acts on.
  virtual FieldShape shape(int vectors) const = 0;

  /// M, on the odd sites.
  virtual MixedOperator& schur() = 0;

  FieldShape schur_shape(int vectors) const {
    FieldShape odd = shape(vectors);
    odd.parity = Parity::odd;
    return odd;
  }

  /// With open boundaries, D leaves the first and the last time slice to themselves. Quarks vanish
  /// there, so a solve ignores what its sources have on them.
  virtual TimeBoundary time_boundary() const { return TimeBoundary::periodic; }

  /// What a halo holds for each site of a face, in site objects. It serves to estimate memory.
  virtual double halo_thickness() const { return 0.5; }

  /// b_o −= D_oe D_ee⁻¹ b_e. It may overwrite b_e.
  virtual void reduce_source(const Field<double>& b) = 0;

  /// x_o += R z, and then x_e = D_ee⁻¹ (b_e − D_eo x_o). It may overwrite z.
  virtual void reconstruct(const Field<double>& x, const Field<double>& z,
                           const Field<double>& b) = 0;

  // The four-dimensional quark fields, for an operator that acts on others.

  FieldShape physical_shape(int vectors) const { return {shape(vectors).reals, vectors}; }

  /// The b of a physical source.
  virtual void import_source(const Field<double>& b, const Field<double>& source) {
    copy(b, source);
  }

  /// The physical solution in x.
  virtual void export_solution(const Field<double>& solution, const Field<double>& x) {
    copy(solution, x);
  }
};

/// An operator whose gauge field enters through the hop H of wilson_hop.hpp, and perhaps a clover
/// term.
class WilsonTypeOperator : public EvenOddOperator {
 public:
  /// Takes new links in place, in every precision. It allocates only on its first call.
  virtual void update(const GaugeField& gauge) = 0;

  /// Takes two sets with Y and X on their odd sites, and replaces them by those on all sites for
  /// which Y† δM X = y† (δA − δH / 2) x.
  virtual void reconstruct_for_force(const Field<double>& y, const Field<double>& x) = 0;
};

/// An operator D(m) whose masses can be solved for together: on either checkerboard alone,
/// D(m) D(m)† is the Schur form M plus a multiple of the identity.
class MultiMassOperator : public EvenOddOperator {
 public:
  /// That multiple.
  virtual double shift_for(double mass) const = 0;

  /// As `apply`, with another mass.
  virtual void apply_at(double mass, const Field<double>& out, const Field<double>& in,
                        Dagger dagger) = 0;
};

}  // namespace latko
