#include "tuning_cache.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include <latko/core/detail/report/paths.hpp>
#include <latko/core/detail/report/text.hpp>
#include <latko/core/error.hpp>

namespace latko::detail {
namespace {

namespace fs = std::filesystem;

// The version is in the name too, so that releases with other formats leave each other's alone.
constexpr const char* kName = "tuning-1.tsv";
constexpr const char* kHead =
    "# latko tuning cache, version 1\n# device\tbuild\tkernel\tproblem\tgroup size\tslab bytes\n";
constexpr int kKeyFields = 4;
// A file that has grown past this starts afresh.
constexpr std::uintmax_t kMostBytes = 8000000;

/// Empty if there is no place for it.
fs::path cache_folder() {
  for (const auto& [variable, below] :
       {std::pair{"LATKO_CACHE", ""}, {"XDG_CACHE_HOME", "latko"}, {"HOME", ".cache/latko"}}) {
    const std::string value = environment_variable(variable);
    std::error_code ignored;
    if (!value.empty()) return fs::absolute(fs::path(value) / below, ignored);
  }
  return {};
}

}  // namespace

TuningCache::TuningCache(const std::string& device, const std::string& build)
    : prefix_(printable(device) + '\t' + printable(build) + '\t') {
  if (const fs::path folder = cache_folder(); !folder.empty()) path_ = folder / kName;
  known_ = read();
}

std::string TuningCache::key_of(const std::string& kernel, const std::string& problem) const {
  return prefix_ + printable(kernel) + '\t' + problem + '\t';
}

std::optional<LaunchShape> TuningCache::find(const std::string& kernel,
                                             const std::string& problem) const {
  const auto found = known_.find(key_of(kernel, problem));
  return found == known_.end() ? std::nullopt : std::optional(found->second);
}

void TuningCache::add(const std::string& kernel, const std::string& problem,
                      const LaunchShape& shape) {
  added_[key_of(kernel, problem)] = shape;
}

TuningCache::Entries TuningCache::read() const {
  Entries entries;
  std::error_code error;
  // That fails for all but a regular file.
  if (fs::file_size(path_, error) > kMostBytes || error) return entries;
  std::ifstream file(path_, std::ios::binary);
  for (std::string line; std::getline(file, line);) {
    if (std::count(line.begin(), line.end(), '\t') != kKeyFields + 1 || line[0] == '#') continue;
    const std::size_t key_length = line.rfind('\t', line.rfind('\t') - 1) + 1;
    std::istringstream numbers(line.substr(key_length));
    numbers.imbue(std::locale::classic());
    LaunchShape shape;
    if (numbers >> shape.group_size >> shape.slab_bytes)
      entries[line.substr(0, key_length)] = shape;
  }
  return entries;
}

void TuningCache::save() noexcept {
  if (added_.empty() || path_.empty()) return;
  try {
    added_.merge(read());
    std::string text = kHead;
    for (const auto& [key, shape] : added_)
      text += formatted("{}{}\t{}\n", key, shape.group_size, shape.slab_bytes);
    added_.clear();
    fs::create_directories(path_.parent_path());
    replace_file(path_, text);
  } catch (const std::exception&) {
    added_.clear();
  }
}

}  // namespace latko::detail
