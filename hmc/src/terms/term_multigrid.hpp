#pragma once

#include <latko/operators/slice_matrix.hpp>
#include <latko/solvers/multigrid.hpp>

namespace latko::detail {

/// Solves M† M x = b by two multigrid solves, as M(μ)† = γ5 M(−μ) γ5. One set-up serves all masses
/// of a term. It starts anew in each trajectory, so a chain has nothing more to store.
class TermMultigrid {
 public:
  /// What it knows of one mass.
  struct Mass {
    Krylov first_method;  ///< of each trajectory: automatic, multigrid or CG
    Krylov method = first_method;
    int trajectory = 0;
    UniqueSolver<double> solver = nullptr;
    double usual_rate = 0;  ///< iterations for a decade, with null vectors that were up to date
    int generation = -1;    ///< of those
    MixedOperator* mirror = nullptr;  ///< M(−μ), if there is a twisted mass
    UniqueSolver<double> mirror_solver = nullptr;
  };

  TermMultigrid(const Communicator& ranks, Precision precision);

  /// What was learnt in one trajectory must not steer the next, which may be that of a resumed run.
  void begin_trajectory() {
    ++trajectory_;
    is_set_up_ = false;
  }

  /// Says whether |b − M† M x| ≤ tolerance |b|. If not, the caller must solve by CG.
  ///
  /// An automatic mass first calls `try_cg` with the iterations that take as long as multigrid
  /// would. Once that fails, the mass stays with multigrid.
  bool invert(Mass& mass, MixedOperator& m, const Field<double>& x, const Field<double>& b,
              double tolerance, const std::function<bool(int limit)>& try_cg);

  /// Of the outer GCR, so far.
  std::int64_t iterations() const { return iterations_; }

 private:
  bool solve(Mass& mass, MixedOperator& m, const Field<double>& x, const Field<double>& b,
             double tolerance);
  void follow(MixedOperator& m);

  Precision precision_;
  SliceMatrix<double> gamma5_;
  std::optional<Multigrid> multigrid_;
  bool is_set_up_ = false;
  bool is_worn_ = false;
  int trajectory_ = 0;
  int generation_ = 0;
  std::int64_t iterations_ = 0;
  Scratch<double> defect_;
  Scratch<double> source_;
  Scratch<double> step_;
};

}  // namespace latko::detail
