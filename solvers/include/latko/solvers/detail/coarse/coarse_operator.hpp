// A stencil D = X + Σ_d Y_d of dense blocks. It stores X, X⁻¹ and J_d = −X⁻¹ Y_d, so that a step of
// the smoother reads one block for each neighbour. On a lattice without checkerboards the Schur
// form is D itself, and K = J.
#pragma once

#include <latko/operators/wilson/stencil_operator.hpp>
#include <latko/solvers/detail/coarse/coarse_lattice.hpp>

namespace latko::detail {

/// None of its functions has a dagger.
class CoarseOperator : public StencilOperator<float> {
 public:
  explicit CoarseOperator(CoarseLattice& lattice);
  CoarseOperator(const CoarseOperator&) = delete;
  CoarseOperator& operator=(const CoarseOperator&) = delete;

  /// Takes X + Σ_d Y_d and the four forward Y_d, each as a set of its columns, and overwrites them.
  /// The backward ones follow from the γ5-hermiticity of the hop.
  void set(const Field<float>& sum, const Field<float>& forward);

  void apply(const Field<float>& out, const Field<float>& in, Dagger dagger) override;
  void apply_diagonal(const Field<float>& out, const Field<float>& in, Inverse inverse) override;
  void apply_direction(const Field<float>& out, const Field<float>& in, int direction) override;
  void apply_jacobi(const Field<float>& out, const Field<float>& in,
                    const Epilogue<float>& epilogue) override;
  /// Without checkerboards, `out` may not be `in`.
  void relax(const Field<float>& out, const Field<float>& in,
             const Epilogue<float>& epilogue) override;

  LinearOperator<float>& schur() { return schur_; }

  /// x = D⁻¹ b on all sites, as far as `schur_inverse` is right. It overwrites b.
  void solve(const Field<float>& x, const Field<float>& b, LinearOperator<float>& schur_inverse);

 private:
  struct SchurForm : LinearOperator<float> {
    CoarseOperator& d;

    explicit SchurForm(CoarseOperator& owner) : d(owner) {}
    void apply(const Field<float>& out, const Field<float>& in, Dagger dagger) override;
  };

  /// y = Σ J_d in, over `count` directions.
  void hop(const Field<float>& out, const Field<float>& in, const Epilogue<float>& epilogue,
           int first_direction, int count);

  CoarseLattice& lattice_;
  // Each is the adjoint of what it stands for, as products take it.
  Field<float> diagonal_;
  Field<float> inverse_;
  Field<float> hops_;
  Scratch<float> work_;  // on all sites
  Scratch<float> middle_;
  SchurForm schur_;
};

}  // namespace latko::detail
