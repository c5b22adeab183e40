#pragma once

#include <latko/solvers/solve.hpp>

namespace latko::detail {

/// What a solve may hold besides the work fields of a plain Krylov method.
enum class Extra { none, guard, multigrid };

/// Estimates the memory of a solve on one rank.
class MemoryBudget {
 public:
  MemoryBudget(EvenOddOperator& dirac, const SolveOptions& options);

  /// Makes it know of `Extra::multigrid`. Throws for an operator or options that rule that out.
  void add_multigrid(EvenOddOperator& dirac, const SolveOptions& options, bool is_on_full_grid);

  /// Looks for the memory of up to so many sources and sub-grids. Collective.
  void find_room(const Communicator& ranks, int sources, int grids);

  /// The sources that fit at once: a multiple of the sub-grids, and perhaps zero.
  int sources(int grids, Extra extra) const;

 private:
  // All are in bytes.
  double available_ = 0;
  double operator_;
  double checkerboard_ = 0;  // of one vector in double precision
  double single_ = 0;        // the same in single precision
  // For each source:
  double outer_ = 0;
  double halos_ = 0;
  double krylov_ = 0;
  double guard_ = 0;
  double cycle_ = 0;
  // Of multigrid on the full grid: its levels, those that are yet to be made, and making them.
  double levels_ = 0;
  double new_levels_ = 0;
  double set_up_ = 0;
};

}  // namespace latko::detail
