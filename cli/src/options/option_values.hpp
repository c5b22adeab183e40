// Options' values as people type them.
#pragma once

#include <CLI/CLI.hpp>

namespace latko::cli {

/// For `transform`: one of these names, or of a map's keys, in any letter case.
template <class Names>
CLI::Validator one_of(Names names) {
  return CLI::IsMember(std::move(names), CLI::ignore_case);
}

inline CLI::Validator one_of(std::initializer_list<const char*> names) {
  return one_of(std::vector<std::string>(names.begin(), names.end()));
}

/// Parses the command line, after all options have been added. Integers are decimal, with any
/// leading zeros, and an empty value is refused.
void parse_as_typed(CLI::App& app, int argc, char** argv);

}  // namespace latko::cli
