// Run files, in TOML. docs/hmc.md explains each key.
#pragma once

#include <latko/hmc/run_settings.hpp>

namespace latko {

/// Refuses a misspelt key, a wrong type or an impossible value, with its line. Collective.
RunSettings read_run_file(const std::string& path, const Communicator& world);

/// The same for its text. Not collective.
RunSettings parse_run_file(const std::string& text);

/// The keys of a [[fermion]] on one line, as in "mass = 0.1, theta = [0, 0, 0.5, 1]".
ActionValues parse_action_keys(const std::string& text);

}  // namespace latko
