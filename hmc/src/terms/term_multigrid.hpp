#pragma once

#include <latko/operators/slice_matrix.hpp>
#include <latko/solvers/multigrid.hpp>

namespace latko::detail {

/// Solves M† M x = b by two multigrid solves, as M† = γ5 M γ5. One set-up serves all masses of a
/// term. It starts anew in each trajectory, so a chain has nothing more to store.
class TermMultigrid {
 public:
  /// What it knows of one mass.
  struct Mass {
    UniqueSolver<double> solver = nullptr;
    double usual_rate = 0;  // iterations for a decade, with null vectors that were up to date
    int generation = -1;    // of those
  };

  TermMultigrid(const Geometry& geometry, Precision precision);

  void begin_trajectory() { is_set_up_ = false; }

  /// The CG iterations that take as long as such a solve, with its share of the set-up.
  int break_even(double tolerance) const;

  /// Says whether |b − M† M x| ≤ tolerance |b|, and adds to `iterations`.
  bool solve(Mass& mass, MixedOperator& m, const Field<double>& x, const Field<double>& b,
             double tolerance, std::int64_t& iterations);

 private:
  void follow(MixedOperator& m);

  double local_volume_;
  Precision precision_;
  SliceMatrix<double> gamma5_;
  std::optional<Multigrid> multigrid_;
  bool is_set_up_ = false;
  bool is_worn_ = false;
  int generation_ = 0;
  Scratch<double> defect_;
  Scratch<double> source_;
  Scratch<double> step_;
};

}  // namespace latko::detail
