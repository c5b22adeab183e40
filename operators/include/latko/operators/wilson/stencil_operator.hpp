// An operator that couples only neighbours, D = A + Σ_d D_d, with the parts that multigrid needs.
// In terms of the Jacobi matrix J = 1 − A⁻¹ D, its Schur form is M = A (1 − K), where K = J².
#pragma once

#include <latko/operators/hop/epilogue.hpp>
#include <latko/operators/linear_operator.hpp>

namespace latko {

/// `apply` is D, on all sites.
template <class T>
class StencilOperator : public LinearOperator<T> {
 public:
  /// out = A in, or A⁻¹ in, on all sites or on a checkerboard.
  virtual void apply_diagonal(const Field<T>& out, const Field<T>& in, Inverse inverse) = 0;
  /// out = D_d in, which reads in(x+μ) for the direction d = 2μ, and in(x−μ) for 2μ + 1.
  virtual void apply_direction(const Field<T>& out, const Field<T>& in, int direction) = 0;
  /// y = J in, from one checkerboard to the other.
  virtual void apply_jacobi(const Field<T>& out, const Field<T>& in,
                            const Epilogue<T>& epilogue) = 0;
  /// y = K in, on the odd sites. `out` may be `in` itself.
  virtual void relax(const Field<T>& out, const Field<T>& in, const Epilogue<T>& epilogue) = 0;
};

/// The Schur form of such an operator. What it gives lives as long as it does, and follows updates.
class StencilSchur : public MixedOperator {
 public:
  virtual const Geometry& geometry() const = 0;
  virtual int colors() const = 0;

  virtual StencilOperator<double>& stencil() = 0;
  /// Null if this build has no kernel for it.
  virtual StencilOperator<float>* stencil_in_single() = 0;

  /// M A⁻¹, on which Krylov methods converge sooner. Null where A is a number.
  virtual MixedOperator* symmetric_form() = 0;

  /// A number that no other operator of this process has, and that each update changes.
  virtual std::uint64_t revision() const = 0;
};

}  // namespace latko
