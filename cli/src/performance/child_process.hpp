#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace latko::cli {

/// Call before MPI starts. It adds variables that would make a child take itself for part of this
/// job.
void remember_environment();

struct ChildProcess {
  std::vector<std::string> arguments;            ///< no shell sees them
  std::map<std::string, std::string> variables;  ///< on top of the remembered ones
  std::filesystem::path out;
  std::filesystem::path err;
};

/// Waits for it, and returns its exit status, or 128 plus the signal that ended it.
int run_child(const ChildProcess& child);

}  // namespace latko::cli
