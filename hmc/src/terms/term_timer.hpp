#pragma once

#include <latko/core/profiler.hpp>
#include <latko/hmc/molecular_dynamics.hpp>

namespace latko::detail {

/// Adds the time of `work` to a term's.
template <class Work>
void time_term(Term& term, const Work& work) {
  const Region region(term.name);
  synchronize();
  const Stopwatch watch;
  work();
  synchronize();
  term.seconds += watch.seconds();
}

}  // namespace latko::detail
