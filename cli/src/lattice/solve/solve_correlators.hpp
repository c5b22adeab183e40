// What `latko solve` makes of its solutions, beyond the pion.
#pragma once

#include <latko/solvers/solve.hpp>

#include "options/hadron_options.hpp"

namespace latko::cli {

class SolveCorrelators {
 public:
  SolveCorrelators(HadronChoice choice, const Action& action, const SourceOptions& sources,
                   const GaugeField& gauge, int masses);

  /// Smears the sources, and allocates the propagators before the solver takes what memory is left.
  void prepare(Sources& sources, const EvenOddOperator& dirac, SolveOptions& settings);

  /// Takes the solutions of each mass for the sources from `first` on, and smears them in place at
  /// the sink. That overwrites the sources.
  void add(const std::vector<Solution>& solutions, const Field<double>& sources, int first);
  void contract();

  /// `masses` is empty if there is just that of --mass.
  void add_to(Report& report, const Scalars& masses) const;

  const Phase& smearing() const { return smearing_; }
  const Phase& contractions() const { return contractions_; }

 private:
  struct OfMass {
    Field<double> propagator;
    std::vector<ComplexScalars> mesons;
    std::vector<ComplexScalars> baryons;
    Scalars condensate;
  };

  std::string add_mass(Json& json, const OfMass& found) const;

  HadronChoice choice_;
  Action action_;
  bool is_noise_;
  Coordinate position_;
  std::optional<QuarkSmearing> links_;
  std::vector<OfMass> by_mass_;
  Scalars midpoint_;
  Phase smearing_;
  Phase contractions_;
};

}  // namespace latko::cli
