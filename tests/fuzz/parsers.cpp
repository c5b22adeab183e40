// libFuzzer's targets: one for each parser, chosen by LATKO_FUZZ_TARGET. A parser may throw an
// InputError, and must otherwise keep its promises. tests/fuzz/run builds and runs them.

#include <sys/mman.h>

#include <cstdlib>
#include <map>
#include <sstream>

#include <latko/core/detail/device/toolkit_check.hpp>
#include <latko/core/detail/report/text.hpp>
#include <latko/ensemble/detail/results_store.hpp>
#include <latko/ensemble/ensemble.hpp>
#include <latko/hmc/run_file.hpp>
#include <latko/io/block_sizes.hpp>
#include <latko/operators/measure/hadrons.hpp>

#include "device/system/host_facts.hpp"
#include "gauge/formats/gauge_header.hpp"
#include "matrix/matrix_market_parser.hpp"
#include "profiler/output/profile_report.hpp"
#include "profiler/record/names.hpp"
#include "support/files.hpp"

namespace latko::detail {
namespace {

void promise(bool holds) {
  if (!holds) std::abort();
}

/// A file in memory, which the next call overwrites.
InputFile file_holding(const std::string& content) {
  static const std::string path = formatted("/proc/self/fd/{}", memfd_create("input", 0));
  promise((std::ofstream(path, std::ios::binary) << content << std::flush).good());
  return InputFile(path);
}

template <bool (*IsOfFormat)(std::string_view)>
void fuzz_gauge_header(const std::string& content) {
  if (!IsOfFormat(content)) return;
  InputFile file = file_holding(content);
  const auto header = read_gauge_header(file, {Coordinate{2, 2, 2, 2}});
  if (!header) return;
  const std::vector<std::uint64_t>& offsets = header->text_offsets;
  promise(header->bytes() > 0 &&
          (offsets.empty() ? header->offset + header->bytes() <= content.size()
                           : offsets.size() == 9 && offsets.back() == content.size()));
  std::map<std::string, std::string> keys;
  std::istringstream lines(key_lines(header->metadata.keys));
  for (std::string line; std::getline(lines, line);) add_key_line(keys, line);
  promise(keys.size() <= header->metadata.keys.size());
}

bool is_bare(std::string_view start) { return bare_links_of(start).has_value(); }

void fuzz_matrix_market(const std::string& content) {
  std::istringstream stream(content);
  MatrixMarketParser parser(stream);
  parser.read_entries([&](const MatrixEntry& entry) {
    promise(entry.row >= 0 && entry.row < parser.shape().rows && entry.column >= 0 &&
            entry.column < parser.shape().columns && std::isfinite(entry.value.real()) &&
            std::isfinite(entry.value.imag()));
  });
}

void fuzz_block_sizes(const std::string& content) {
  std::istringstream stream(content);
  const std::vector<int> sizes = parse_block_sizes(stream);
  promise(!sizes.empty() && sizes.size() <= content.size());
  for (const int size : sizes) promise(size >= 0 && size <= kLargestBlock);
}

void fuzz_run_file(const std::string& content) {
  promise(!label_of(parse_run_file(content)).physics.empty());
}

void fuzz_ensemble_file(const std::string& content) {
  const EnsembleSettings settings = parse_ensemble_file(content);
  promise(!settings.output.empty() && !settings.measurements.empty());
  for (const auto& measurement : settings.measurements) measurement->check({4, 4, 4, 8}, 3);
}

/// Also what orders configurations, and finds their numbers.
void fuzz_names(const std::string& content) {
  const std::string half = content.substr(0, content.size() / 2);
  const std::string rest = content.substr(half.size());
  const NumericalOrder is_before;
  promise(half == rest || is_before(half, rest) != is_before(rest, half));
  promise(number_of(content) >= -1);
  promise(!meson_named(content).pairs.empty());
}

void fuzz_coordinate(const std::string& content) {
  const Coordinate x = parse_coordinate("it", content);
  promise(parse_coordinate("it", formatted("{}", x)) == x);
}

void fuzz_cgroup(const std::string& content) {
  static const test::TemporaryFolder root;
  std::filesystem::create_directories(root / "proc/self");
  root.write("proc/self/cgroup", content);
  const HostMemory memory = host_memory(root / "");
  promise(memory.free >= 0 && memory.free <= memory.limit);
}

void fuzz_cpuinfo(const std::string& content) {
  std::istringstream text(content);
  promise(!cpu_name(text).empty());
}

/// Whatever is read can be merged, reported and read again.
void fuzz_profile(const std::string& content) {
  ProfileRecord record = record_from_text(content);
  merge(record, record_from_text(content));
  conclude(record);
  promise(!summary_of(record.profile).empty() && !trace_json(record).empty());
  promise(record_from_text(record_text(record)).profile.ranks.size() ==
          record.profile.ranks.size());
}

void fuzz_label(const std::string& content) {
  const std::string name = short_kernel_name(readable_label(content));
  promise(shortened(name, 60) == name);
}

void fuzz_profiler_release(const std::string& content) {
  for (const char* vendor : {"CUDA", "HIP"})
    promise(profiler_warnings({vendor, {12, 4}, {12, 4}}, [&](const char*) {
              return content;
            }).size() <= 2);
}

}  // namespace
}  // namespace latko::detail

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer sets the name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace latko::detail;
  static const auto target = [] {
    const std::map<std::string, void (*)(const std::string&)> targets{
        {"nersc", fuzz_gauge_header<is_nersc>},
        {"milc", fuzz_gauge_header<is_milc>},
        {"ildg", fuzz_gauge_header<is_lime>},
        {"openqcd", fuzz_gauge_header<is_openqcd>},
        {"matrix", fuzz_matrix_market},
        {"blocks", fuzz_block_sizes},
        {"run", fuzz_run_file},
        {"ensemble", fuzz_ensemble_file},
        {"names", fuzz_names},
        {"hirep", fuzz_gauge_header<is_hirep>},
        {"bare", fuzz_gauge_header<is_bare>},
        {"coordinate", fuzz_coordinate},
        {"cpuinfo", fuzz_cpuinfo},
        {"cgroup", fuzz_cgroup},
        {"profile", fuzz_profile},
        {"label", fuzz_label},
        {"release", fuzz_profiler_release}};
    const char* name = std::getenv("LATKO_FUZZ_TARGET");
    return targets.at(name == nullptr ? "" : name);
  }();
  try {
    target({data, size});
  } catch (const latko::InputError&) {
    return 0;
  }
  return 0;
}
