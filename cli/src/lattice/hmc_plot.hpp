#pragma once

#include <latko/hmc/run.hpp>

namespace latko::cli {

/// A page of HTML, with the history of the plaquette, of ΔH and of the measurements.
std::string history_page(const RunResult& result);

}  // namespace latko::cli
