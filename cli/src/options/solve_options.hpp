// The options of `latko solve` that say which operator and which sources.
#pragma once

#include <memory>

#include <latko/io/spinor_file.hpp>
#include <latko/operators/mobius.hpp>

#include "lattice_options.hpp"

namespace latko::cli {

class ActionOptions {
 public:
  void add_to(CLI::App& app);
  /// Refuses options that are missing, or that belong to another action.
  void check() const;
  std::unique_ptr<EvenOddOperator> make(const GaugeField& gauge) const;
  /// As in "wilson fermions (fundamental), mass 0.1, boundary 1,1,1,-1".
  std::string describe() const;

  /// Those of --masses.
  const Scalars& masses() const { return masses_; }

 private:
  bool is_staggered() const { return action_ == "staggered" || action_ == "hisq"; }
  /// The lightest, if there are several.
  double mass() const;
  MobiusParameters mobius(const HopOptions& hop) const;

  std::string action_ = "wilson";
  std::string rep_ = "fundamental";
  std::string recon_ = "auto";
  std::vector<double> boundary_{1, 1, 1, -1};
  std::optional<double> mass_;
  Scalars masses_;
  std::optional<double> kappa_;
  std::optional<double> naik_epsilon_;
  std::optional<double> csw_;
  std::optional<int> ls_;
  std::optional<double> m5_;
  std::optional<double> b5_;
  std::optional<double> c5_;
};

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
