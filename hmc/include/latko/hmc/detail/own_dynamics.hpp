// For the interfaces through which an application integrates by itself.
#pragma once

#include <latko/core/error.hpp>
#include <latko/hmc/action_term.hpp>

namespace latko::detail {

/// The momenta draw from a stream beyond an action's, so that one seed can serve both.
inline constexpr std::uint32_t kMomentaStream = ActionTerm::kStreams;

/// Repeats the work if a rational approximation had to be widened for it.
template <class Work>
void until_exact(ActionTerm& term, const Work& work) {
  constexpr int kMostTries = 8;
  for (int tries = 1;; ++tries) {
    work();
    const std::string note = term.review();
    if (note.empty()) return;
    if (tries == kMostTries) throw ConvergenceError(note);
  }
}

}  // namespace latko::detail
