#pragma once

#include <latko/core/profiler.hpp>
#include <latko/solvers/solve.hpp>

namespace latko::detail {

/// Adds the time and the messages of `action` to a phase. It counts no call.
template <class Action>
void charge(const char* name, Phase& phase, const Action& action) {
  const Region region(name);
  synchronize();
  const CopyProfile before = mutable_profile().messages;
  const Stopwatch watch;
  action();
  synchronize();
  phase.seconds += watch.seconds();
  const CopyProfile& after = mutable_profile().messages;
  phase.messages.count += after.count - before.count;
  phase.messages.bytes += after.bytes - before.bytes;
  phase.messages.seconds += after.seconds - before.seconds;
}

}  // namespace latko::detail
