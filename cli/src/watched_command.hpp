// Runs a command, and adds rank 0's `profile` to its report.
#pragma once

#include <latko/core/profiler.hpp>

#include "command.hpp"

namespace latko::cli {

/// If the options name a folder, a Profiler runs too, and the report gets its summary.
Report run_watched(const Command& command, const Communicator& world,
                   const ProfilerOptions& options);

Report run_watched(const HostCommand& command);

}  // namespace latko::cli
