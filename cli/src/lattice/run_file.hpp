#pragma once

#include <latko/hmc/run_settings.hpp>

namespace latko::cli {

/// Refuses a misspelt key, a wrong type or an impossible value, with its line. Collective.
RunSettings read_run_file(const std::string& path, const Communicator& world);

/// The same for its text. Not collective.
RunSettings parse_run_file(const std::string& text);

}  // namespace latko::cli
