#include <latko/hmc/markov_chain.hpp>

#include <cmath>

#include <latko/core/error.hpp>
#include <latko/core/profiler.hpp>
#include <latko/core/vector_ops.hpp>
#include <latko/operators/momenta.hpp>

#include "term_timer.hpp"

namespace latko {
namespace {

// Each trajectory has a key of its own. The stride is odd and large, so that chains with small
// seeds never share one.
constexpr std::uint64_t kSeedStride = 0x9E3779B97F4A7C15;
constexpr std::uint32_t kMomentumStream = 0;
constexpr std::uint32_t kMetropolisStream = 4;

}  // namespace

MarkovChain::MarkovChain(GaugeField gauge, MolecularDynamics dynamics, std::uint64_t seed,
                         std::vector<Trajectory> history)
    : gauge_(std::move(gauge)),
      dynamics_(std::move(dynamics)),
      seed_(seed),
      history_(std::move(history)),
      momenta_(gauge_.geometry(), gauge_.links().shape(), "momenta"),
      saved_(gauge_.geometry(), gauge_.links().shape(), "saved links"),
      loops_(gauge_.geometry()) {}

double MarkovChain::energy() {
  double sum = kinetic_energy(momenta_);
  for (Term& term : dynamics_.terms())
    detail::charge(term, [&] { sum += term.action->action(gauge_); });
  return sum;
}

std::optional<double> MarkovChain::propose(std::uint64_t seed, const ChainCallbacks& callbacks) {
  draw_momenta(momenta_, {seed, kMomentumStream});
  RandomKey key{seed};
  for (Term& term : dynamics_.terms()) {
    key.stream += ActionTerm::kStreams;
    detail::charge(term, [&] { term.action->refresh(gauge_, key); });
  }
  const double start = energy();
  if (!dynamics_.integrate(gauge_, momenta_, callbacks.proceed)) return std::nullopt;
  reunitarize(gauge_);
  return energy() - start;
}

bool MarkovChain::must_repeat(int number, const ChainCallbacks& callbacks) {
  bool repeat = false;
  for (Term& term : dynamics_.terms()) {
    const std::string note = term.action->review();
    if (note.empty()) continue;
    repeat = true;
    if (callbacks.on_note)
      callbacks.on_note(
          detail::concat("trajectory ", number, " is repeated: for ", term.name, ", ", note));
  }
  return repeat;
}

std::optional<Trajectory> MarkovChain::advance(bool is_warm_up, const ChainCallbacks& callbacks) {
  const Region region("trajectory");
  const int number = static_cast<int>(history_.size()) + 1;
  const std::uint64_t seed = seed_ + kSeedStride * number;
  copy(saved_, gauge_.links());
  const auto undo = [&] { copy(gauge_.links(), saved_); };
  std::optional<double> dh;
  try {
    while ((dh = propose(seed, callbacks)) && must_repeat(number, callbacks)) undo();
    if (dh && !std::isfinite(*dh))
      throw Error(detail::concat("the energy of trajectory ", number,
                                 " is not a finite number; take more steps"));
  } catch (...) {
    undo();
    throw;
  }
  const bool accepted =
      dh && (is_warm_up || random_uniform({seed, kMetropolisStream}) <= std::exp(-*dh));
  if (!accepted) undo();
  if (!dh) return std::nullopt;
  if (is_warm_up) {
    for (Term& term : dynamics_.terms()) term.action->adapt();
  }
  history_.push_back({number, *dh, loops_.means(gauge_, {1}).plaquette, accepted});
  return history_.back();
}

}  // namespace latko
