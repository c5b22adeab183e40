// Runs the latko program as a user does.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "support/files.hpp"

namespace latko::test {

using Json = nlohmann::json;
using Arguments = std::vector<std::string>;

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

struct Launch {
  int ranks = 1;
  std::string environment = {};  ///< NAME=value pairs, or a command to run it under
  bool terminal = false;         ///< whether standard error is one
};

Launch in_folder(const TemporaryFolder& folder, int ranks = 1);

Outcome run_program(const std::string& program, const Arguments& arguments, const Launch& launch);

inline Outcome run_latko(const Arguments& arguments, const Launch& launch = {}) {
  return run_program(setting("LATKO_TEST_PROGRAM"), arguments, launch);
}

/// Starts `latko hmc` or `ensemble` in the background as $job, with its standard error in the file
/// "log" of the folder. After its third trajectory or configuration it goes on with the script, in
/// which "$@" is the same command.
Outcome interfere_with_chain(const Arguments& arguments, const TemporaryFolder& folder,
                             const std::string& script, int ranks = 1);

/// Adds --json, expects success, and parses the output.
Json run_for_json(Arguments arguments, const Launch& launch = {});

/// Status 2, one message with these words, and nothing on standard output.
void expect_refusal(const Arguments& arguments, const std::string& words,
                    const Launch& launch = {});

/// Each number of `expected` is in the same place in `actual`, within a relative 1e-8.
void expect_agreement(const Json& actual, const Json& expected);

inline Arguments operator+(Arguments a, const Arguments& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

inline std::string input(const std::string& name) { return source_path("tests/inputs/" + name); }

inline std::string shipped(const std::string& name) { return source_path("data/" + name); }

}  // namespace latko::test
