#include <latko/hmc/molecular_dynamics.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include <latko/core/error.hpp>
#include <latko/core/profiler.hpp>
#include <latko/core/vector_ops.hpp>
#include <latko/operators/gauge/momenta.hpp>

namespace latko {

using detail::require;

void Term::timed(const std::function<void()>& work) {
  const Region region(name);
  synchronize();
  const Stopwatch watch;
  work();
  synchronize();
  seconds += watch.seconds();
}

MolecularDynamics::MolecularDynamics(const MdParameters& parameters) : parameters_(parameters) {
  require(parameters.length > 0 && std::isfinite(parameters.length),
          "the trajectory's length must be a positive number, not {}", parameters.length);
  set_steps(parameters.steps);
}

void MolecularDynamics::set_steps(int steps) {
  require(steps > 0, "a trajectory needs at least one step");
  parameters_.steps = steps;
}

void MolecularDynamics::add(Term term) {
  require(term.action != nullptr && term.substeps > 0,
          "the term '{}' needs an action and at least one substep", term.name);
  const auto place = std::find_if(levels_.begin(), levels_.end(), [&](const Level& level) {
    return level.substeps >= term.substeps;
  });
  if (place == levels_.end() || place->substeps != term.substeps)
    levels_.insert(place, {term.substeps});
  terms_.push_back(std::move(term));
}

bool MolecularDynamics::integrate(const GaugeField& gauge, const Field<double>& momenta,
                                  const std::function<bool(int)>& proceed) {
  gauge_ = &gauge;
  momenta_ = momenta;
  for (Level& level : levels_) level = {level.substeps};
  for (int step = 0; step < parameters_.steps; ++step) {
    if (proceed && !proceed(step)) return false;
    advance(0, 1);
  }
  make_pending_kicks();
  return true;
}

void MolecularDynamics::advance(std::size_t level, double share) {
  // The share of each end kick that gives the least error (Omelyan, Mryglod and Folk, 2003).
  constexpr double kOmelyanLambda = 0.1931833275037836;
  const double time = share * parameters_.length / parameters_.steps;
  if (level == levels_.size()) {
    make_pending_kicks();
    move_links(*gauge_, momenta_, time);
    return;
  }
  Level& own = levels_[level];
  // The small factor keeps rounding from lifting a whole number of steps to the next one.
  const int steps = static_cast<int>(std::ceil(own.substeps * share * (1 - 1e-12)));
  const double h = time / steps;
  for (int step = 0; step < steps; ++step) {
    if (parameters_.integrator == Integrator::leapfrog) {
      own.pending += h / 2;
      advance(level + 1, share / steps);
      own.pending += h / 2;
      continue;
    }
    const bool has_gradient = parameters_.integrator == Integrator::force_gradient;
    const double end = h * (has_gradient ? 1.0 / 6 : kOmelyanLambda);
    own.pending += end;
    advance(level + 1, share / (2 * steps));
    if (has_gradient) {
      kick_with_gradient(own, h);
    } else {
      own.pending += h - 2 * end;
    }
    advance(level + 1, share / (2 * steps));
    own.pending += end;
  }
}

void MolecularDynamics::make_pending_kicks() {
  for (Level& level : levels_) {
    if (level.pending != 0) kick(level, momenta_, std::exchange(level.pending, 0), *gauge_);
  }
}

void MolecularDynamics::kick(Level& level, const Field<double>& momenta, double step,
                             const GaugeField& at) {
  for (Term& term : terms_) {
    if (term.substeps != level.substeps) continue;
    ++term.forces;
    if (level.is_measured) {
      term.timed([&] { term.action->force(ForceTarget::kick(momenta, step, at), at); });
      continue;
    }
    const Field<double> force = force_.like(momenta);
    set_zero(force);
    term.timed([&] { term.action->force(ForceTarget::kick(force, 1, at), at); });
    term.force_size_sum += std::sqrt(at.colors() * mean_link_norm(force));
    ++term.force_sizes;
    axpby(momenta, step, force, 1);
  }
  level.is_measured = true;
}

// Yin and Mawhinney's form: the force F at exp(step² F / 24) U includes the gradient term.
void MolecularDynamics::kick_with_gradient(Level& level, double step) {
  const GaugeField& gauge = *gauge_;
  if (!displaced_ || !(displaced_->geometry() == gauge.geometry()) ||
      displaced_->colors() != gauge.colors())
    displaced_.emplace(gauge.geometry(), gauge.colors());
  // The level's first kick has been made, so `kick` does not need this field for itself.
  const Field<double> force = force_.like(momenta_);
  set_zero(force);
  kick(level, force, 1, gauge);
  copy(displaced_->links(), gauge.links());
  move_links(*displaced_, force, step * step / 24);
  kick(level, momenta_, 2 * step / 3, *displaced_);
}

}  // namespace latko
