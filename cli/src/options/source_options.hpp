// The options of `latko solve` that say which sources.
#pragma once

#include <latko/io/spinor_file.hpp>

#include "lattice_options.hpp"

namespace latko::cli {

struct SourceOptions {
  std::string kind = "point";
  std::optional<Coordinate> position;
  std::optional<int> count;

  void add_to(CLI::App& app);
  /// Empty unless the sources are in a file.
  std::optional<std::string> path() const;
};

/// Makes the sources a batch at a time.
class Sources {
 public:
  Sources(SourceOptions options, const EvenOddOperator& dirac, std::uint64_t seed);

  int count() const { return count_; }
  void fill(const Field<double>& batch, int first) const;
  std::string describe() const;

 private:
  SourceOptions options_;
  std::uint64_t seed_;
  std::optional<SpinorReader> file_;
  int count_;
};

}  // namespace latko::cli
