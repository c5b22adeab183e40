#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include <latko/core/device/kernel_info.hpp>

namespace latko::detail {

/// A file of tab-separated lines: device, build, kernel, problem, group size, slab bytes. Lines
/// that it cannot read are dropped, and a file that it cannot read or write is as good as empty.
class TuningCache {
 public:
  TuningCache(const std::string& device, const std::string& build);

  std::optional<LaunchShape> find(const std::string& kernel, const std::string& problem) const;
  void add(const std::string& kernel, const std::string& problem, const LaunchShape& shape);

  /// Merges what was added into the file as it is now, and replaces that in one step.
  void save() noexcept;

 private:
  using Entries = std::map<std::string, LaunchShape>;

  std::string key_of(const std::string& kernel, const std::string& problem) const;
  Entries read() const;

  std::filesystem::path path_;
  std::string prefix_;
  Entries known_;
  Entries added_;
};

}  // namespace latko::detail
