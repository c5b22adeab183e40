#pragma once

#include <latko/solvers/solve.hpp>

namespace latko {

/// A Solver with SolveOptions::masses, whose `solve` gives a solution for each.
class MultiMassSolver {
 public:
  MultiMassSolver(MultiMassOperator& dirac, Scalars masses, int sources, SolveOptions options = {})
      : solver_(dirac, sources, with_masses(std::move(options), std::move(masses))) {}

  std::vector<Solution> solve(const Field<double>& sources) { return solver_.solve_all(sources); }
  int batch() const { return solver_.batch(); }
  const SolverReport& report() const { return solver_.report(); }

 private:
  static SolveOptions with_masses(SolveOptions options, Scalars masses) {
    detail::require(!masses.empty(), "a multi-mass solve needs at least one mass");
    options.masses = std::move(masses);
    return options;
  }

  Solver solver_;
};

}  // namespace latko
