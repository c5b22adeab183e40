#pragma once

#include <latko/solvers/detail/coarse/transfer.hpp>
#include <latko/solvers/krylov.hpp>
#include <latko/solvers/multigrid.hpp>

#include "smoother.hpp"

namespace latko::detail {

/// One level with all below it. `apply` approximates the inverse of its Schur form, by a correction
/// from the next level and then smoothing.
class Level : public LinearOperator<float> {
 public:
  /// The finest level has `number` 1, and no `parent`. It refers to that and to the options.
  Level(LevelLattice lattice, int number, Level* parent, const std::vector<MultigridLevel>& plan,
        const MultigridOptions& options);
  ~Level() override;

  /// Takes the operator, and fits the smoother to it.
  void bind(StencilOperator<float>& d);

  const Field<float>& null_vectors() const { return null_vectors_; }
  /// Makes null vectors from `first` on, by smoothing noise.
  void draw_null_vectors(int first);
  /// Smooths them once more.
  void smooth_null_vectors();
  /// The sine of the angle between the first few and their images under K. It is small if they fit
  /// the links, and hardly depends on the mass.
  double roughness();
  /// A round of inverse iteration on the null vectors.
  void improve_null_vectors();
  /// Makes the operators of all levels below.
  void coarsen();

  void apply(const Field<float>& out, const Field<float>& in, Dagger dagger) override;

  void release_work_fields();

 private:
  struct Below;
  struct Work {
    Scratch<float> residual;
    Scratch<float> smoothed;
    Scratch<float> coarse_source;
    Scratch<float> coarse_solution;
    Scratch<float> set_up;
    SharedOperator<float> coarse_inverse;
  };

  void fill_noise(const Field<float>& noise, int first_stream);
  void smooth(const Field<float>& vectors);
  void solve_below(const Field<float>& out, const Field<float>& in);
  /// Applies `step` to the null vectors from `first` on, and makes all orthonormal.
  template <class Step>
  void iterate_null_vectors(int first, const Step& step);
  Field<float> coarse_field(Scratch<float>& memory, int vectors);

  LevelLattice lattice_;
  int number_;
  std::string name_;
  Level* parent_;
  const MultigridOptions& options_;
  StencilOperator<float>* d_ = nullptr;
  Smoother smoother_;
  Field<float> null_vectors_;
  std::unique_ptr<Below> below_;  // null on the coarsest level
  Work work_;
};

}  // namespace latko::detail
