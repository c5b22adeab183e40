#include "chain_review.hpp"

#include <cmath>
#include <iomanip>

namespace latko::detail {
namespace {

/// The rejected trajectories at the end of a history.
struct Streak {
  static constexpr int kLongest = 200;

  int length = 0;
  double mean_dh = 0;
  double mean_chance = 0;
  bool is_whole = false;  // nothing has passed the Metropolis test before it

  Streak(const std::vector<Trajectory>& history, int first) {
    auto last = history.rbegin();
    for (; last != history.rend() && last->number >= first && !last->accepted && length < kLongest;
         ++last) {
      ++length;
      mean_dh += (last->dh - mean_dh) / length;
      mean_chance += (std::exp(-last->dh) - mean_chance) / length;
    }
    is_whole = last == history.rend() || last->number < first || last->is_warm_up;
  }

  /// Whether it is more than bad luck, if at least so many trajectories are asked as evidence.
  bool is_stuck(int least) const {
    return (length >= least && mean_chance < 0.01) || length >= (is_whole ? 40 : kLongest);
  }
};

/// From a cold start, ΔH is large for as long as the plaquette falls quickly.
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

bool is_hopeless(const std::vector<Trajectory>& history, int first) {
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
  if (streak.is_stuck(streak.is_whole ? 3 : 10)) {
    if (streak.is_whole) result.acceptance = 0;
    result.why_stuck = concat(
        std::setprecision(3), "the chain is stuck: its last ", streak.length,
        " trajectories were rejected, with a mean dH of ", streak.mean_dh, "; take more than ",
        history.back().steps, " steps in [md]",
        streak.is_whole ? ", or if the start is far from equilibrium, start again with a longer "
                          "warmup in [run]"
                        : "");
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
  result.acceptance = estimate_mean(accepted).mean;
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
  result.exp_minus_dh = estimate_mean(weights);
  // One field, however often it is repeated, is no average.
  if (std::count(accepted.begin(), accepted.end(), 1.0) > 0)
    result.plaquette = estimate_mean(plaquettes);
}

}  // namespace latko::detail
