#pragma once

#include <latko/ensemble/summary.hpp>

#include "command.hpp"

namespace latko::cli {

/// Adds a table for each measurement, and the key `measurements`.
void add_summaries(Report& report, const std::vector<Summary>& summaries);

/// As hours:minutes:seconds.
std::string as_duration(double seconds);

}  // namespace latko::cli
