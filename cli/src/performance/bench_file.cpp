#include "bench_file.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <set>

#include <latko/core/detail/report/text.hpp>
#include <latko/core/error.hpp>

namespace latko::cli {
namespace {

using detail::formatted;
using detail::require;

constexpr std::uintmax_t kMostBytes = 16000000;
constexpr int kDeepest = 16;

constexpr std::array kMachinesChoices{"size",  "rows",  "ranks",    "recon",
                                      "gauge", "halos", "halo_path"};

double figure(const Json& result, const char* key) {
  const Json& value = result.at(key);
  require(value.is_number() && value >= 0, "'{}' of {} is not a number from 0 up", key,
          result.at("case").dump());
  return value;
}

BenchEntry entry_of(const Json& result) {
  require(result.at("parameters").is_object(), "'parameters' is not an object");
  return {result.at("case"),        result.at("parameters"), figure(result, "seconds"),
          figure(result, "gflops"), figure(result, "gbs"),   figure(result, "ceiling_fraction")};
}

bool is_machines_choice(const std::string& key) {
  return std::count(kMachinesChoices.begin(), kMachinesChoices.end(), key) > 0;
}

/// The case, and the parameters for which `counts` holds, whatever their order.
template <class Counts>
std::string label_of(const BenchEntry& entry, const Counts& counts) {
  std::map<std::string, std::string> shown;
  for (const auto& [key, value] : entry.parameters.items()) {
    if (counts(key))
      shown[key] = value.is_string() ? value.template get<std::string>() : value.dump();
  }
  std::string label = entry.name;
  for (const auto& [key, value] : shown) label += formatted(" {}={}", key, value);
  return detail::printable(label);
}

/// Throws an InputError that does not name the file.
BenchFile parse_bench_file(const std::string& name, const std::string& text) try {
  const Json all = Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
    require(depth <= kDeepest, "it is nested more than {} deep", kDeepest);
    return true;
  });
  require(all.is_object() && all.contains("results") && all["results"].is_array(),
          "it is not the output of 'latko bench --json'");
  require(all.at("format_version") == kBenchFormatVersion,
          "it has format version {}, and this latko reads {}", all["format_version"].dump(),
          kBenchFormatVersion);
  BenchFile file{name, all.at("system"), {}};
  require(file.system.at("device").is_string() && file.system.at("backend").is_string(),
          "it does not name its device and back end");
  for (const Json& result : all["results"]) file.entries.push_back(entry_of(result));
  require(!file.entries.empty(), "it has no results");
  return file;
} catch (const Json::exception& error) {
  const std::string message = error.what();
  throw InputError(detail::shortened(message.substr(message.find("] ") + 2), 200));
}

}  // namespace

BenchFile read_bench_file(const std::filesystem::path& path) try {
  std::ifstream file(path, std::ios::binary);
  require(file.is_open(), "{}", std::generic_category().message(errno));
  require(!std::filesystem::is_directory(path), "it is a folder");
  // It may be a pipe, whose length is not known.
  std::string text(kMostBytes + 1, ' ');
  text.resize(file.read(text.data(), static_cast<std::streamsize>(text.size())).gcount());
  require(text.size() <= kMostBytes, "it is longer than {} bytes", kMostBytes);
  return parse_bench_file(path.string(), text);
} catch (const InputError& error) {
  throw InputError(formatted("cannot read '{}': {}", path.string(), error.what()));
}

void name_entries(std::vector<BenchFile>& files) {
  // For each case, the parameters that tell two of its entries apart.
  std::map<std::string, std::set<std::string>> telling;
  std::map<std::string, const BenchEntry*> first_of_all;
  for (const BenchFile& file : files) {
    std::map<std::string, const BenchEntry*> first_of_file;
    for (const BenchEntry& entry : file.entries) {
      const std::string kernel =
          label_of(entry, [](const std::string& key) { return !is_machines_choice(key); });
      const BenchEntry* near = first_of_file.try_emplace(kernel, &entry).first->second;
      const BenchEntry* far = first_of_all.try_emplace(entry.name, &entry).first->second;
      for (const auto& [key, value] : entry.parameters.items()) {
        const BenchEntry* other = is_machines_choice(key) ? near : far;
        if (other->parameters.value(key, Json()) != value) telling[entry.name].insert(key);
      }
    }
  }
  for (BenchFile& file : files) {
    std::map<std::string, int> repeats;
    for (const BenchEntry& entry : file.entries) {
      const std::string label = label_of(
          entry, [&](const std::string& key) { return telling[entry.name].count(key) > 0; });
      const int repeat = ++repeats[label];
      file.labels.push_back(repeat == 1 ? label : formatted("{} ({})", label, repeat));
    }
  }
}

}  // namespace latko::cli
