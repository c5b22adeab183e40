#include "solve_report.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <latko/operators/propagator.hpp>

#include "options/lattice_options.hpp"

namespace latko::cli {

void Totals::add(const Solution& solution) {
  const Scalars part = pion_correlator(solution.x);
  std::transform(pion.begin(), pion.end(), part.begin(), pion.begin(), std::plus<>());
  iterations.insert(iterations.end(), solution.iterations.begin(), solution.iterations.end());
  for (const double value : solution.true_residuals) residual = std::max(residual, value);
  for (const double value : solution.slice_residuals)
    slice_residual = std::max(slice_residual, value);
  converged = converged && solution.converged;
}

int Totals::most_iterations() const {
  return *std::max_element(iterations.begin(), iterations.end());
}

Json Totals::to_json() const {
  return {{"pion", pion},
          {"iterations", most_iterations()},
          {"iterations_by_source", iterations},
          {"true_residual", residual},
          {"slice_residual", slice_residual},
          {"converged", converged}};
}

Totals overall(const std::vector<Totals>& by_mass) {
  Totals all = by_mass[0];
  for (const Totals& totals : by_mass) {
    for (std::size_t v = 0; v < all.iterations.size(); ++v)
      all.iterations[v] = std::max(all.iterations[v], totals.iterations[v]);
    all.residual = std::max(all.residual, totals.residual);
    all.slice_residual = std::max(all.slice_residual, totals.slice_residual);
    all.converged = all.converged && totals.converged;
  }
  return all;
}

std::string pion_table(const std::vector<Totals>& by_mass, const Scalars& masses) {
  std::string text = masses.empty() ? "   t  pion" : "   t";
  for (const double mass : masses) text += fmt::format("  {:>16}", fmt::format("pion at {}", mass));
  for (std::size_t t = 0; t < by_mass[0].pion.size(); ++t) {
    text += fmt::format("\n{:4}", t);
    for (const Totals& totals : by_mass) text += fmt::format("  {:.10e}", totals.pion[t]);
  }
  if (!masses.empty()) {
    text += "\niter";
    for (const Totals& totals : by_mass) text += fmt::format("{:18}", totals.most_iterations());
    text += "\nres.";
    for (const Totals& totals : by_mass) text += fmt::format("{:18.2e}", totals.residual);
  }
  return text + "\n";
}

void add_levels(Report& report, const std::vector<MultigridLevel>& levels) {
  int number = 1;
  for (const MultigridLevel& level : levels) {
    report.json["coarse_levels"].push_back({{"size", to_json(level.size)},
                                            {"aggregate", to_json(level.aggregate)},
                                            {"null_vectors", level.null_vectors}});
    report.text +=
        fmt::format("multigrid level {}: {} sites, from aggregates of {} and {} null vectors\n",
                    ++number, to_text(level.size), to_text(level.aggregate), level.null_vectors);
  }
  if (!levels.empty()) report.text += "\n";
}

void add_phases(Report& report, std::vector<std::pair<std::string, Phase>> phases, double seconds) {
  Phase rest{seconds};
  for (const auto& entry : phases) rest.seconds -= entry.second.seconds;
  phases.emplace_back("unaccounted", rest);
  report.text += "\nphase          seconds  share  calls\n";
  for (const auto& [name, phase] : phases) {
    const double share = phase.seconds / seconds;
    report.json["phases"][name] = {{"seconds", phase.seconds},
                                   {"share", share},
                                   {"calls", phase.calls},
                                   {"messages", phase.messages.count},
                                   {"message_bytes", phase.messages.bytes}};
    if (phase.seconds == 0) continue;
    report.text +=
        fmt::format("{:12}{:10.3f}{:6.0f}%{:7}\n", name, phase.seconds, 100 * share, phase.calls);
  }
}

void explain_failure(Report& report, const Totals& totals, const SolveOptions& options) {
  const char* remedy = "rounding allows no better, so raise --tol";
  if (totals.most_iterations() >= options.max_iterations) remedy = "raise --max-iterations";
  const bool can_fail = options.method == Krylov::bicgstab || options.method == Krylov::multigrid;
  if (can_fail && totals.residual > 1e-3) remedy = "try --solver cg";
  report.status = kNotConverged;
  const std::string miss =
      totals.residual > options.tolerance
          ? fmt::format("the true residual {:.2e} misses the tolerance {:.2e}", totals.residual,
                        options.tolerance)
          : fmt::format("far time slices are not yet right: their residual {:.2e} misses {:.2e}",
                        totals.slice_residual,
                        slice_tolerance(options.tolerance, static_cast<int>(totals.pion.size())));
  report.error = fmt::format("{} after {} iterations; {}", miss, totals.most_iterations(), remedy);
}

}  // namespace latko::cli
