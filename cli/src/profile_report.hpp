#pragma once

#include <filesystem>
#include <optional>

#include <latko/core/profile.hpp>
#include <latko/io/detail/staged_file.hpp>

#include "command.hpp"

namespace latko::cli {

/// Watches a command. With a folder, it also times each kernel and copy, and writes a table there.
class ProfileReport {
 public:
  ProfileReport(const std::optional<std::filesystem::path>& folder, const Communicator& world);

  /// Adds this rank's profile to the report.
  void finish(Report& report) const;

 private:
  std::optional<detail::StagedFile> table_;
  Stopwatch watch_;
};

}  // namespace latko::cli
