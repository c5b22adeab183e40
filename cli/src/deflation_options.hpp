#pragma once

#include <optional>

#include <latko/solvers/solve.hpp>

#include "command.hpp"

namespace latko::cli {

/// --deflate and --eigenvectors.
class DeflationOptions {
 public:
  void add_to(CLI::App& app);
  bool is_given() const { return count_ > 0 || path_; }

  /// Loads the low modes if their file exists. Otherwise computes them, and saves them if asked.
  std::optional<Eigenpairs> provide(EvenOddOperator& dirac, const std::string& action,
                                    std::vector<std::string>& notes) const;

 private:
  Eigenpairs load(EvenOddOperator& dirac) const;

  int count_ = 0;
  std::optional<std::string> path_;
};

}  // namespace latko::cli
