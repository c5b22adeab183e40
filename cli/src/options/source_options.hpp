// The options of `latko solve` that say which sources.
#pragma once

#include <latko/io/spinor_file.hpp>
#include <latko/operators/measure/diluted_source.hpp>

#include "lattice_options.hpp"

namespace latko::cli {

struct SourceOptions {
  std::string kind = "point";
  std::optional<Coordinate> position;
  std::optional<int> count;
  std::optional<std::string> guess;

  void add_to(CLI::App& app);
  /// Empty unless the sources are in a file.
  std::optional<std::string> path() const;
  /// Empty for noise on all sites, and for a file.
  std::optional<SourceKind> diluted() const;
};

/// Makes the sources a batch at a time.
class Sources {
 public:
  Sources(SourceOptions options, const EvenOddOperator& dirac, std::uint64_t seed);

  int count() const { return count_; }
  void smear(const QuarkSmearing& links, const GaussianSmearing& smearing);
  void fill(const Field<double>& batch, int first) const;
  /// Empty without --guess. It is valid until the next call.
  Field<double> guess_for(const Field<double>& batch, int first);
  std::string describe() const;

 private:
  SourceOptions options_;
  std::uint64_t seed_;
  std::optional<DilutedSource> diluted_;
  std::optional<SpinorReader> file_;
  std::optional<SpinorReader> guesses_;
  detail::Scratch<double> guess_;
  int count_;
};

}  // namespace latko::cli
