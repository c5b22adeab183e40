#pragma once

#include <optional>

#include <latko/io/spinor_file.hpp>
#include <latko/solvers/solve.hpp>

#include "command.hpp"

namespace latko::cli {

/// --deflate and --eigenvectors.
class DeflationOptions {
 public:
  void add_to(CLI::App& app);
  bool is_given() const { return count_ > 0 || path_; }
  const std::optional<std::string>& path() const { return path_; }

  /// Loads the low modes if their file exists. Otherwise computes them, and saves them if asked,
  /// with the attributes of their `origin`.
  std::optional<Eigenpairs> provide(EvenOddOperator& dirac, Notes origin,
                                    std::vector<std::string>& notes) const;

 private:
  int count_ = 0;
  std::optional<std::string> path_;
};

}  // namespace latko::cli
