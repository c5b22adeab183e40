#include <algorithm>

#include "kinds.hpp"

namespace latko::detail {
namespace {

/// A line for each key that changes the physics and is not at its default, but for the mass.
std::string action_settings(const Action& action) {
  std::string text = setting("action", action.name());
  for (const ActionKey& key : action_keys()) {
    if (key.name == "action" || key.name == "mass" || !key.is_physics || !action.uses(key))
      continue;
    const ActionValue& value = action.value(key.name);
    if (value == key.usual) continue;
    text += setting(key.name, fmt::format("{}{}", value.word, fmt::join(value.numbers, ", ")));
  }
  return text;
}

}  // namespace

RunTable::Names Quarks::keys() {
  RunTable::Names names{"solver", "tol", "max_iterations"};
  for (const ActionKey& key : action_keys()) {
    if (!key.is_for_hmc) names.push_back(key.name);
  }
  return names;
}

Quarks::Quarks(const RunTable& table) : mass_key(table.has("kappa") ? "kappa" : "mass") {
  constexpr std::size_t kMostQuarks = 8;
  table.require_key("action");
  if (table.has("kappa") && table.has("mass"))
    table.refuse("kappa", "give 'mass' or 'kappa', not both");
  given_masses = table.reals(mass_key);
  std::sort(given_masses.begin(), given_masses.end());
  if (given_masses.empty() || given_masses.size() > kMostQuarks ||
      std::adjacent_find(given_masses.begin(), given_masses.end()) != given_masses.end())
    table.refuse(mass_key,
                 formatted("'{}' takes from 1 to {} different values", mass_key, kMostQuarks));
  if (mass_key == "kappa") std::reverse(given_masses.begin(), given_masses.end());
  ActionValues values = table.action_values({"mass", "kappa", "solver"});
  for (const double mass : given_masses) {
    values[mass_key] = mass;
    table.checked([&] { actions.emplace_back(values); });
  }
  if (actions[0].is_staggered() && std::count(given_masses.begin(), given_masses.end(), 0) > 0)
    table.refuse("mass", "a staggered propagator needs a mass other than 0");

  solve.method = table.choice("solver", method_names(), "auto");
  if (solve.method == Krylov::multigrid && !actions[0].takes(action_key("kappa")))
    table.refuse("solver", "multigrid is for Wilson and clover quarks");
  solve.max_iterations = table.count("max_iterations", 1, 100000000, solve.max_iterations);
  solve.tolerance = table.real("tol", solve.tolerance);
  table.checked("tol", [&] { check_solve_options(solve); });
  settings = action_settings(actions[0]) +
             setting(mass_key, fmt::to_string(fmt::join(given_masses, ", "))) +
             setting("tol", solve.tolerance);
}

void Quarks::check(const RunTable& table, GaugeKind kind) const {
  if (actions[0].is_staggered() && kind.is_open())
    table.refuse("action", "staggered fermions need periodic time");
  if (actions[0].is_staggered() && kind.group != Group(3))
    table.refuse("action", "staggered fermions are for fundamental SU(3)");
}

std::string Quarks::suffix(std::size_t quark, std::size_t antiquark) const {
  if (actions.size() == 1) return "";
  return fmt::format(" {} {}{}", mass_key, given_masses[quark],
                     quark == antiquark ? "" : fmt::format(",{}", given_masses[antiquark]));
}

void record_solve(Observables& observables, const Solution& solution) {
  const auto keep_largest = [&](const char* key, const auto& values) {
    Scalars& kept = observables[key].values;
    kept.resize(1);
    kept[0] = std::max<double>(kept[0], *std::max_element(values.begin(), values.end()));
    return kept[0];
  };
  const double iterations = keep_largest("iterations", solution.iterations);
  const double residual = keep_largest("true_residual", solution.true_residuals);
  if (!solution.converged) {
    throw ConvergenceError(formatted(
        "a solve misses its tolerance, with a true residual of {:.2e} after {} iterations; raise "
        "'max_iterations' or 'tol'",
        residual, static_cast<int>(iterations)));
  }
}

}  // namespace latko::detail
