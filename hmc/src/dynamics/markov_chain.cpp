#include <latko/hmc/markov_chain.hpp>

#include <cmath>

#include <latko/core/error.hpp>
#include <latko/core/profiler.hpp>
#include <latko/core/vector_ops.hpp>
#include <latko/operators/gauge/momenta.hpp>

namespace latko {
namespace {

constexpr std::uint32_t kMomentumStream = 0;
constexpr std::uint32_t kMetropolisStream = 4;

constexpr int kMostRefinement = 64;

}  // namespace

bool passes_metropolis(std::uint64_t key, const Trajectory& trajectory) {
  return random_uniform({Chain::seed_of(key, trajectory.number), kMetropolisStream}) <=
         std::exp(-trajectory.dh);
}

MarkovChain::MarkovChain(const GaugeField& gauge, MolecularDynamics dynamics, std::uint64_t seed)
    : MarkovChain(gauge, std::move(dynamics), key_for(gauge, seed), {}) {}

MarkovChain::MarkovChain(GaugeField gauge, MolecularDynamics dynamics, std::uint64_t key,
                         std::vector<Trajectory> history)
    : Chain(std::move(gauge), key, std::move(history)),
      dynamics_(std::move(dynamics)),
      momenta_(saved().geometry(), saved().shape(), "momenta") {}

double MarkovChain::energy() {
  double sum = kinetic_energy(momenta_);
  for (Term& term : dynamics_.terms()) term.timed([&] { sum += term.action->action(gauge()); });
  return sum;
}

std::optional<double> MarkovChain::propose(std::uint64_t seed, const ChainCallbacks& callbacks) {
  draw_momenta(momenta_, {seed, kMomentumStream});
  RandomKey key{seed};
  for (Term& term : dynamics_.terms()) {
    key.stream += ActionTerm::kStreams;
    term.timed([&] { term.action->refresh(gauge(), key); });
  }
  start_energy_ = energy();
  if (!dynamics_.integrate(gauge(), momenta_, callbacks.proceed)) return std::nullopt;
  reunitarize(gauge());
  return energy() - start_energy_;
}

bool MarkovChain::must_repeat(int number, const ChainCallbacks& callbacks) {
  bool repeat = false;
  for (Term& term : dynamics_.terms()) {
    const std::string note = term.action->review();
    if (note.empty()) continue;
    repeat = true;
    if (callbacks.on_note)
      callbacks.on_note(
          detail::formatted("trajectory {} is repeated: for {}, {}", number, term.name, note));
  }
  return repeat;
}

// What was seen in an unstable trajectory, or on the way back, must not widen any range.
void MarkovChain::forget_spectra() {
  for (Term& term : dynamics_.terms()) term.action->restore(term.action->state());
}

bool MarkovChain::check_reversal(Trajectory& trajectory, const ChainCallbacks& callbacks) {
  const Region region("reversibility check");
  const std::vector<Term> costs = dynamics_.terms();
  const Field<double> proposal = proposal_.like(saved());
  copy(proposal, gauge().links());
  axpby(momenta_, 0, momenta_, -1);
  try {
    if (dynamics_.integrate(gauge(), momenta_, callbacks.proceed)) {
      const double ddh = energy() - start_energy_;
      axpby(gauge().links(), -1, saved(), 1);
      trajectory.reversal = Reversal{largest_link_norm(gauge().links()), ddh};
    }
  } catch (const ConvergenceError& error) {
    // Without the check, the chain would have gone on.
    trajectory.reversal = Reversal{HUGE_VAL, HUGE_VAL};
    if (callbacks.on_note)
      callbacks.on_note(detail::formatted("trajectory {} cannot be integrated back: {}",
                                          trajectory.number, error.what()));
  }
  copy(gauge().links(), proposal);
  dynamics_.terms() = costs;
  forget_spectra();
  return trajectory.reversal.has_value();
}

bool MarkovChain::integrate(Trajectory& trajectory, const ChainCallbacks& callbacks) {
  const int number = trajectory.number;
  for (const int usual = trajectory.steps;; undo()) {
    dynamics_.set_steps(trajectory.steps);
    const std::optional<double> dh = propose(seed_of(key(), number), callbacks);
    if (!dh) return false;
    trajectory.dh = *dh;
    const bool is_unstable = trajectory.is_warm_up && !(*dh <= largest_warm_up_dh);
    if (is_unstable && trajectory.steps < kMostRefinement * usual) {
      trajectory.steps *= 2;
      forget_spectra();
      if (callbacks.on_note)
        callbacks.on_note(detail::formatted(
            "trajectory {} is repeated with {} steps: its dH of {} is too large for a warm-up",
            number, trajectory.steps, *dh));
    } else if (is_unstable || !std::isfinite(*dh)) {
      throw ConvergenceError(
          detail::formatted("trajectory {} has a dH of {} with {} steps; take more steps", number,
                            *dh, trajectory.steps));
    } else if (!must_repeat(number, callbacks)) {
      const bool is_checked = reversibility_every > 0 && number % reversibility_every == 0;
      return !is_checked || check_reversal(trajectory, callbacks);
    }
  }
}

std::optional<Trajectory> MarkovChain::advance(bool is_warm_up, const ChainCallbacks& callbacks) {
  const Region region("trajectory");
  const int steps = dynamics_.steps();
  Trajectory trajectory{next_number(), 0, 0, false, is_warm_up, steps};
  save();
  bool is_finished = false;
  try {
    is_finished = integrate(trajectory, callbacks);
    for (Term& term : dynamics_.terms()) {
      if (is_finished && is_warm_up) term.action->adapt();
    }
  } catch (...) {
    dynamics_.set_steps(steps);
    undo();
    throw;
  }
  dynamics_.set_steps(steps);
  trajectory.accepted = is_finished && (is_warm_up || passes_metropolis(key(), trajectory));
  if (!trajectory.accepted) undo();
  if (!is_finished) return std::nullopt;
  return record(trajectory);
}

}  // namespace latko
