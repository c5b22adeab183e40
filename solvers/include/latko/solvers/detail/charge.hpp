#pragma once

#include <latko/solvers/solve.hpp>

namespace latko::detail {

/// Adds the time and the messages of `action` to a phase. It counts no call.
void charge(const char* name, Phase& phase, const std::function<void()>& action);

}  // namespace latko::detail
