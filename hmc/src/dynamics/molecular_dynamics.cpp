#include <latko/hmc/molecular_dynamics.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include <latko/core/error.hpp>
#include <latko/core/profiler.hpp>
#include <latko/core/vector_ops.hpp>
#include <latko/operators/gauge/momenta.hpp>

namespace latko {
namespace {

using detail::require;
using Choice = FactoredTerm::Choice;

FactoredTerm& factored(const Term& term) { return dynamic_cast<FactoredTerm&>(*term.action); }

Choice factors_with(int substeps, const Term& term) {
  Choice choice;
  for (std::size_t i = 0; i < term.factors.size(); ++i) {
    if (term.factors[i].substeps == substeps) choice.push_back(static_cast<int>(i));
  }
  return choice;
}

void record_force(Term& term, const Field<double>& force) {
  term.force_size_sum += std::sqrt(detail::colors_of(force) * mean_link_norm(force));
  ++term.force_sizes;
  term.largest_force = std::max(term.largest_force, largest_link_norm(force));
}

}  // namespace

void Term::timed(const std::function<void()>& work, const Choice& choice) {
  const Region region(name);
  const auto before =
      factors.empty() ? std::vector<FactoredTerm::Factor>{} : factored(*this).factors();
  const std::int64_t earlier_iterations = action->iterations();
  synchronize();
  const Stopwatch watch;
  work();
  synchronize();
  double shared = watch.seconds();
  seconds += shared;
  iterations += action->iterations() - earlier_iterations;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    const FactoredTerm::Factor& now = factored(*this).factors()[i];
    factors[i].iterations += now.iterations - before[i].iterations;
    factors[i].seconds += now.seconds - before[i].seconds;
    shared -= now.seconds - before[i].seconds;
  }
  const std::size_t sharing = choice.empty() ? factors.size() : choice.size();
  for (std::size_t i = 0; i < sharing; ++i)
    factors[choice.empty() ? i : choice[i]].seconds += shared / static_cast<double>(sharing);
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
  term.factors.clear();
  const auto* product = dynamic_cast<const FactoredTerm*>(term.action.get());
  if (product != nullptr && product->factors().size() > 1) {
    for (const FactoredTerm::Factor& factor : product->factors()) {
      term.factors.push_back(
          {factor.name, nullptr, factor.substeps > 0 ? factor.substeps : term.substeps});
      add_level(term.factors.back().substeps);
    }
  } else {
    add_level(term.substeps);
  }
  terms_.push_back(std::move(term));
}

void MolecularDynamics::add_level(int substeps) {
  const auto place = std::find_if(levels_.begin(), levels_.end(),
                                  [&](const Level& level) { return level.substeps >= substeps; });
  if (place == levels_.end() || place->substeps != substeps) levels_.insert(place, {substeps});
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
    if (level.pending == 0) continue;
    kick(level, momenta_, std::exchange(level.pending, 0), *gauge_,
         parameters_.measures_every_force || !level.is_measured);
    level.is_measured = true;
  }
}

void MolecularDynamics::kick(const Level& level, const Field<double>& momenta, double step,
                             const GaugeField& at, bool measures) {
  const ForceTarget target = ForceTarget::kick(momenta, step, at);
  for (Term& term : terms_) {
    const Choice choice = factors_with(level.substeps, term);
    if (term.factors.empty() ? term.substeps != level.substeps : choice.empty()) continue;
    ++term.forces;
    for (const int factor : choice) ++term.factors[factor].forces;
    if (measures) {
      axpby(momenta, step, measured_force(term, choice, at), 1);
    } else if (choice.empty()) {
      term.timed([&] { term.action->force(target, at); });
    } else {
      const auto work = [&] {
        factored(term).prepare_force(at, choice);
        factored(term).add_force(target, choice);
      };
      term.timed(work, choice);
    }
  }
}

Field<double> MolecularDynamics::measured_force(Term& term, const Choice& choice,
                                                const GaugeField& at) {
  Field<double> sum = force_.like(momenta_);
  set_zero(sum);
  if (choice.empty()) {
    term.timed([&] { term.action->force(ForceTarget::kick(sum, 1, at), at); });
  } else {
    term.timed([&] { factored(term).prepare_force(at, choice); }, choice);
  }
  for (const int factor : choice) {
    const Field<double> force = factor_force_.like(momenta_);
    set_zero(force);
    term.timed([&] { factored(term).add_force(ForceTarget::kick(force, 1, at), {factor}); },
               {factor});
    record_force(term.factors[factor], force);
    axpby(sum, 1, force, 1);
  }
  record_force(term, sum);
  return sum;
}

// Yin and Mawhinney's form: the force F at exp(step² F / 24) U includes the gradient term.
void MolecularDynamics::kick_with_gradient(const Level& level, double step) {
  const GaugeField& gauge = *gauge_;
  if (!displaced_ || !(displaced_->geometry() == gauge.geometry()) ||
      displaced_->kind() != gauge.kind())
    displaced_.emplace(gauge.geometry(), gauge.kind());
  // A kick that does not measure leaves this field alone.
  const Field<double> force = force_.like(momenta_);
  set_zero(force);
  kick(level, force, 1, gauge, false);
  copy(displaced_->links(), gauge.links());
  move_links(*displaced_, force, step * step / 24);
  kick(level, momenta_, 2 * step / 3, *displaced_, parameters_.measures_every_force);
}

}  // namespace latko
