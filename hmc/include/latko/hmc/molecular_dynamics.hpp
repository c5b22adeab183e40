#pragma once

#include <functional>
#include <memory>

#include <latko/core/detail/lattice/scratch.hpp>
#include <latko/hmc/factored_term.hpp>

namespace latko {

enum class Integrator {
  leapfrog,
  omelyan,         ///< of second order, with two forces a step
  force_gradient,  ///< of fourth order, with three
};

struct MdParameters {
  Integrator integrator = Integrator::omelyan;
  double length = 1;
  int steps = 10;  ///< the outer ones
  /// Whether the sizes of all forces are taken, and not just of a trajectory's first. That takes
  /// time, and changes the rounding.
  bool measures_every_force = false;
};

/// A term, its time scale, and what it has cost so far.
struct Term {
  std::string name;
  std::shared_ptr<ActionTerm> action;
  int substeps = 1;  ///< for each outer step

  double seconds = 0;  ///< of refreshes, actions and forces
  std::int64_t forces = 0;
  /// The root mean square over links of |dΠ/dτ|, added up over the forces that were measured.
  double force_size_sum = 0;
  int force_sizes = 0;
  double largest_force = 0;  ///< over the links of those forces
  std::int64_t iterations = 0;

  /// If the action is a FactoredTerm with several factors, MolecularDynamics::add lists them here,
  /// without actions. Their seconds and iterations add up to the term's.
  std::vector<Term> factors = {};

  /// Runs `work`, and adds its time and iterations to the term's. What it does for no factor in
  /// particular is shared evenly among those chosen, which by default are all.
  void timed(const std::function<void()>& work, const FactoredTerm::Choice& choice = {});
};

/// A reversible, symplectic integrator for the links and momenta (see momenta.hpp).
///
/// Terms and factors with equal `substeps` share a level. Each level's steps fill the link updates
/// of the level before it, so their number is rounded up to a whole one in each of those.
class MolecularDynamics {
 public:
  explicit MolecularDynamics(const MdParameters& parameters);

  int steps() const { return parameters_.steps; }
  void set_steps(int steps);

  void add(Term term);
  std::vector<Term>& terms() { return terms_; }
  const std::vector<Term>& terms() const { return terms_; }

  /// `proceed(steps done)` is asked before each outer step, and must answer alike on all ranks.
  /// Returns whether the trajectory was finished.
  bool integrate(const GaugeField& gauge, const Field<double>& momenta,
                 const std::function<bool(int)>& proceed = nullptr);

 private:
  struct Level {
    int substeps;
    double pending = 0;  // of adjacent kicks, which are made as one
    bool is_measured = false;
  };

  /// Runs the levels from this one on, for a share of an outer step.
  void advance(std::size_t level, double share);
  void make_pending_kicks();
  void add_level(int substeps);
  void kick(const Level& level, const Field<double>& momenta, double step, const GaugeField& at,
            bool measures);
  /// The term's force, in a work field. `choice` is empty for a term without factors.
  Field<double> measured_force(Term& term, const FactoredTerm::Choice& choice,
                               const GaugeField& at);
  void kick_with_gradient(const Level& level, double step);

  MdParameters parameters_;
  std::vector<Term> terms_;
  std::vector<Level> levels_;
  const GaugeField* gauge_ = nullptr;
  Field<double> momenta_;
  detail::Scratch<double> force_;
  detail::Scratch<double> factor_force_;
  std::optional<GaugeField> displaced_;
};

}  // namespace latko
