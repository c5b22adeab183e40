#include "chain_review.hpp"

#include <cmath>

namespace latko::detail {
namespace {

/// The rejected trajectories at the end of a history.
struct Streak {
  static constexpr int kLongest = 200;

  int length = 0;
  double mean_dh = 0;
  double mean_acceptance = 0;
  bool none_accepted = false;  // by the Metropolis test, in the whole stage

  Streak(const std::vector<Trajectory>& history, int first) {
    auto last = history.rbegin();
    for (; last != history.rend() && last->number >= first && !last->accepted && length < kLongest;
         ++last) {
      ++length;
      mean_dh += (last->dh - mean_dh) / length;
      mean_acceptance += (std::exp(-last->dh) - mean_acceptance) / length;
    }
    none_accepted = last == history.rend() || last->number < first || last->is_warm_up;
  }

  /// Whether chance cannot explain it: `least` rejections with a large ΔH, or very many with any.
  bool is_stuck(int least) const {
    return (length >= least && mean_acceptance < 0.01) || length >= (none_accepted ? 40 : kLongest);
  }

  std::string advice(int steps) const {
    return formatted(
        "the chain is stuck: its last {} trajectories were rejected, with a mean dH of {:.3g}; "
        "take more than {} steps in [md]{}",
        length, mean_dh, steps,
        none_accepted ? ", or if the start is far from equilibrium, start again with a longer "
                        "warmup in [run]"
                      : "");
  }
};

/// From a cold start, ΔH is large for as long as the plaquette falls quickly. A heat bath has
/// only the plaquette to go by.
bool has_left_the_cold_start(const std::vector<Trajectory>& history) {
  constexpr std::size_t kLookBack = 5;
  const std::size_t n = history.size();
  return (n >= 2 && history[n - 1].dh < 1 && history[n - 2].dh < 1) ||
         (n > kLookBack && history[n - 1].plaquette >= history[n - 1 - kLookBack].plaquette);
}

}  // namespace

bool is_warming_up(const RunSettings& settings, const std::vector<Trajectory>& history) {
  if (!history.empty() && !history.back().is_warm_up) return false;
  if (settings.warmup) return static_cast<int>(history.size()) < *settings.warmup;
  return settings.start == "cold" && !has_left_the_cold_start(history);
}

bool should_give_up(const std::vector<Trajectory>& history, int first) {
  return Streak(history, first).is_stuck(20);
}

void add_averages(RunResult& result, const RunSettings& settings,
                  const std::function<void(const std::string&)>& note) {
  const std::vector<Trajectory>& history = result.history;
  const auto done = static_cast<int>(history.size());
  const auto stage = std::find_if(result.stages.rbegin(), result.stages.rend(),
                                  [&](const Stage& made) { return made.first <= done; });
  const int first = stage == result.stages.rend() ? 1 : stage->first;
  result.plaquette = result.exp_minus_dh = {NAN, NAN, NAN};
  result.acceptance = NAN;

  const Streak streak(history, first);
  if (streak.is_stuck(streak.none_accepted ? 3 : 10)) {
    if (streak.none_accepted) result.acceptance = 0;
    result.why_stuck = streak.advice(history.back().steps);
    return;
  }

  std::vector<double> plaquettes;
  std::vector<double> weights;
  std::vector<double> accepted;
  for (int i = std::max(first - 1, settings.warmup.value_or(0)); i < done; ++i) {
    if (history[i].is_warm_up) continue;
    plaquettes.push_back(history[i].plaquette);
    weights.push_back(std::exp(-history[i].dh));
    accepted.push_back(history[i].accepted ? 1 : 0);
  }
  const bool is_tested = done > 0 && !history.back().is_heat_bath();
  if (is_tested) result.acceptance = estimate_mean(accepted).mean;
  if (!settings.warmup && starts_afresh(settings)) {
    if (done > 0 && history.back().is_warm_up)
      note("the chain is still leaving its cold start; make more trajectories");
    const auto cut = static_cast<std::ptrdiff_t>(transient_of(plaquettes));
    if (cut > 0 && cut == static_cast<std::ptrdiff_t>(plaquettes.size() / 2))
      note("the plaquette may still be drifting from its start; make more trajectories");
    for (auto* series : {&plaquettes, &weights, &accepted})
      series->erase(series->begin(), series->begin() + cut);
  }
  result.averaged = static_cast<int>(plaquettes.size());
  if (is_tested) result.exp_minus_dh = estimate_mean(weights);
  // With nothing accepted, all plaquettes are of one field, and their error would be 0.
  if (std::count(accepted.begin(), accepted.end(), 1.0) > 0)
    result.plaquette = estimate_mean(plaquettes);
}

}  // namespace latko::detail
