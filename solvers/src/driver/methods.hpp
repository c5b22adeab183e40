#pragma once

#include "sub_grids.hpp"

namespace latko::detail {

/// Whether `Krylov::automatic` may come to use multigrid for this operator.
bool may_choose_multigrid(EvenOddOperator& dirac, const SolveOptions& options);

/// Runs the method and the precision of a solve, on each sub-grid, and keeps them in the report.
///
/// `Krylov::automatic` starts Wilson-type fermions with BiCGStab, and watches its rate. Once the
/// iterations to come would cost more than multigrid with its set-up, or than CG, it moves on to
/// the cheaper of those. Where multigrid stalls, CG follows. No clock has a say.
class Methods {
 public:
  /// It refers to its arguments.
  Methods(EvenOddOperator& dirac, SubGrids& grids, const SolveOptions& options,
          const SolvePlan& plan, SolverReport& report);
  Methods(const Methods&) = delete;
  Methods& operator=(const Methods&) = delete;

  /// Makes the first method, with its set-up.
  void start();
  /// Before each batch. `sources` is the number that the Solver was made for.
  void begin_batch(int vectors, int sources);

  /// One pass.
  KrylovResult solve(const Field<double>& x, const Field<double>& b, KrylovControl control);

  /// Makes passes until no defect is pending.
  void converge(Defects& defects, const std::function<KrylovResult()>& pass);

  /// On the full grid, or null.
  const std::shared_ptr<Multigrid>& multigrid() const { return multigrid_; }

 private:
  void use(Krylov method);
  UniqueSolver<double> make(Precision precision);
  void set_up_multigrid();
  bool move_on(const Defects& defects);
  /// For each source, in applications of the Schur form.
  double cost_of(Krylov method) const;
  Krylov after_bicgstab() const;

  EvenOddOperator& dirac_;
  SubGrids& grids_;
  const SolveOptions& options_;
  SolverReport& report_;
  SolvePlan plan_;
  int sources_done_ = 0;
  int sources_to_come_ = 1;
  std::shared_ptr<Multigrid> multigrid_;
  std::shared_ptr<Multigrid> on_sub_grid_;  // the same, unless the grid is split
  Scalars least_excess_;                    // up to each iteration of the pass
  Refinement refinement_;
};

}  // namespace latko::detail
