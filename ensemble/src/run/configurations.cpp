#include "configurations.hpp"

#include <fnmatch.h>
#include <glob.h>
#include <sys/stat.h>

#include <set>

#include <latko/core/detail/report/paths.hpp>
#include <latko/core/error.hpp>
#include <latko/ensemble/detail/results_store.hpp>
#include <latko/io/detail/file_kind.hpp>

namespace latko::detail {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> files_matching(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> paths;
  if (glob(pattern.c_str(), GLOB_NOSORT | GLOB_TILDE, nullptr, &found) == 0)
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

/// Files that lie among configurations, and are known to be something else. A checkpoint repeats
/// one of them.
bool is_other_file(const std::string& path, const EnsembleSettings& settings) {
  std::error_code unreadable;
  if (fs::is_directory(path, unreadable) || is_same_file(path, settings.report)) return true;
  const FileKind kind = kind_of_lattice_file(path);
  return kind == FileKind::checkpoint || kind == FileKind::results || kind == FileKind::run_file ||
         kind == FileKind::json;
}

std::set<std::string, NumericalOrder> names_of(const EnsembleSettings& settings,
                                               const Results& results) {
  std::map<fs::path, std::string> known;
  for (const auto& entry : results.configurations)
    known.emplace(resolved(entry.first), entry.first);
  std::set<std::string, NumericalOrder> names;
  const auto add = [&](const std::string& path) {
    names.insert(results.configurations.count(path) > 0
                     ? path
                     : known.emplace(resolved(path), path).first->second);
  };
  for (const std::string& entry : settings.configurations) {
    std::error_code unreadable;
    if (entry.find_first_of("*?[") == std::string::npos || fs::exists(entry, unreadable)) {
      add(entry);
      continue;
    }
    bool has_match = false;
    for (const auto& stored : results.configurations) {
      if (fnmatch(entry.c_str(), stored.first.c_str(), FNM_PATHNAME) != 0) continue;
      names.insert(stored.first);
      has_match = true;
    }
    for (const std::string& path : files_matching(entry)) {
      if (results.configurations.count(path) == 0 && is_other_file(path, settings)) continue;
      add(path);
      has_match = true;
    }
    require(has_match, "no configuration matches '{}'; paths count from the working folder", entry);
  }
  return names;
}

}  // namespace

std::vector<std::string> select_configurations(const EnsembleSettings& settings,
                                               const Results& results) {
  require(settings.every > 0, "'every' must be positive");
  std::vector<std::string> selected;
  int seen = 0;
  for (const std::string& name : names_of(settings, results)) {
    const std::int64_t number = number_of(name);
    require(number >= 0 || (!settings.first && !settings.last),
            "'first' and 'last' go by the number in a file's name, and '{}' has none", name);
    if (number < settings.first.value_or(number) || number > settings.last.value_or(number))
      continue;
    if (seen++ % settings.every == 0) selected.push_back(name);
  }
  require(!selected.empty(), "no configuration has a number from 'first' to 'last'");
  return selected;
}

std::string stamp_of(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return "";
  return formatted("{} bytes, changed at {}.{:09}", status.st_size, status.st_mtim.tv_sec,
                   status.st_mtim.tv_nsec);
}

}  // namespace latko::detail
