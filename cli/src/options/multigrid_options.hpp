#pragma once

#include <optional>

#include <latko/solvers/multigrid.hpp>

#include "command.hpp"

namespace latko::cli {

/// The options that begin with --mg.
class MultigridArguments {
 public:
  void add_to(CLI::App& app);
  bool is_given() const;
  const std::optional<std::string>& path() const { return path_; }

  MultigridOptions checked() const;

  /// Loads the set-up if its file exists, and otherwise makes and saves it. Null without a file.
  std::shared_ptr<Multigrid> provide(EvenOddOperator& dirac, const MultigridOptions& options,
                                     std::vector<std::string>& notes) const;

 private:
  MultigridOptions options_;
  std::vector<std::string> aggregates_;
  std::optional<std::string> path_;
};

}  // namespace latko::cli
