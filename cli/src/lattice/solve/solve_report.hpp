// What `latko solve` tells of its solutions and of its time.
#pragma once

#include <latko/solvers/solve.hpp>

#include "command.hpp"

namespace latko::cli {

/// What the batches add up to, for one mass.
struct Totals {
  Scalars pion;
  std::vector<int> iterations = {};
  double residual = 0;
  double slice_residual = 0;
  bool converged = true;

  void add(const Solution& solution);
  int most_iterations() const;
  Json to_json() const;
};

/// The pion of the first mass, and the worst of all masses in everything else.
Totals overall(const std::vector<Totals>& by_mass);

/// A column for each mass. `masses` is empty if there is just that of --mass.
std::string pion_table(const std::vector<Totals>& by_mass, const Scalars& masses);

/// The coarse levels of multigrid, if there are any.
void add_levels(Report& report, const std::vector<MultigridLevel>& levels);

void add_phases(Report& report, std::vector<std::pair<std::string, Phase>> phases, double seconds);

void explain_failure(Report& report, const Totals& totals, const SolveOptions& options);

}  // namespace latko::cli
