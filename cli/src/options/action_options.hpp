// The keys of an action as options.
#pragma once

#include <latko/operators/action.hpp>

#include "command.hpp"

namespace latko::cli {

/// Adds the option of a key, which puts what is given into `values`.
void add_action_option(CLI::App& app, const ActionKey& key, ActionValues& values);

/// Every key of a Dirac operator, and --masses.
class ActionOptions {
 public:
  void add_to(CLI::App& app);
  /// With --masses, it has the lightest.
  Action checked() const;
  /// Those of --masses.
  const Scalars& masses() const { return masses_; }

 private:
  ActionValues values_;
  Scalars masses_;
};

/// As in "wilson fermions (fundamental), mass 0.1, boundary 1,1,1,-1". Any `masses` stand in place
/// of the action's own.
std::string describe(const Action& action, const Scalars& masses);

}  // namespace latko::cli
