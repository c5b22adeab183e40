// What a chain's history says: whether it still warms up, whether it is stuck, and its averages.
#pragma once

#include <latko/hmc/run.hpp>

namespace latko::detail {

/// Whether the next trajectory is one of the warm-up. That never begins again once it has ended.
bool is_warming_up(const RunSettings& settings, const std::vector<Trajectory>& history);

/// Whether the chain should be given up now. `first` is the first trajectory with its settings.
bool should_give_up(const std::vector<Trajectory>& history, int first);

/// Fills in the averages of the last stage, or says why the chain is stuck.
void add_averages(RunResult& result, const RunSettings& settings,
                  const std::function<void(const std::string&)>& note);

}  // namespace latko::detail
