#include <latko/ensemble/detail/results_store.hpp>

#include <charconv>
#include <ctime>
#include <numeric>
#include <sstream>

#include <fmt/chrono.h>

#include <latko/core/detail/report/text.hpp>
#include <latko/core/device/system_info.hpp>
#include <latko/core/profiler.hpp>
#include <latko/core/vector_ops.hpp>
#include <latko/io/detail/staged_file.hpp>
#include <latko/io/fingerprint.hpp>

namespace latko::detail {
namespace {

std::string describe_job(int ranks) {
  const SystemInfo system = system_info();
  return fmt::format("{:%Y-%m-%d %H:%M:%S} UTC: latko {}, {} rank(s) of {} on {}, Kokkos {}, {}",
                     fmt::gmtime(std::time(nullptr)), kVersion, ranks, system.backend,
                     system.device, system.kokkos_version, system.compiler);
}

/// The first line of `a` that `b` lacks, or an empty text.
std::string line_only_in(const std::string& a, const std::string& b) {
  std::istringstream lines(a);
  for (std::string line; std::getline(lines, line);) {
    if (("\n" + b).find("\n" + line + "\n") == std::string::npos) return line;
  }
  return "";
}

void add_doubts(Summary& summary) {
  // The Γ-method needs a series many times as long as its autocorrelation.
  constexpr double kLeastLength = 20;
  double longest = 0.5;
  bool lacks_plateau = false;
  for (const Quantity& quantity : summary.quantities) {
    longest = std::fmax(longest, quantity.estimate.autocorrelation_time);
    lacks_plateau = lacks_plateau || (quantity.fit && !quantity.fit->is_flat);
  }
  if (summary.configurations < kLeastLength * longest) {
    summary.notes.push_back(formatted(
        "{} configuration(s) are too few for errors that can be trusted; take at least {}",
        summary.configurations, std::ceil(kLeastLength * longest)));
  }
  if (lacks_plateau && summary.configurations > 1) {
    summary.notes.emplace_back(
        "a fit marked 'no plateau' still drifts, or has a single time or none, so excited states "
        "may bias it; smear, or take a longer lattice or more configurations");
  }
}

}  // namespace

ResultsStore::ResultsStore(std::string path, Measurements measurements, std::uint64_t seed,
                           const std::string& input, Communicator ranks, bool start_again)
    : path_(std::move(path)),
      measurements_(std::move(measurements)),
      seed_(seed),
      ranks_(std::move(ranks)) {
  // This is refused where the later ones would be.
  (void)StagedFile(path_, ranks_, {FileKind::results, kind_of_lattice_file});
  ranks_.agree([&] {
    if (ranks_.rank() == 0) open(input, start_again);
  });
}

void ResultsStore::open(const std::string& input, bool start_again) {
  lock_.emplace(hidden_beside(resolved(path_), ".job"),
                formatted("another job is adding to '{}'", path_));
  if (!start_again && kind_of_file(path_) != FileKind::nothing) results_ = read_results(path_);
  results_.runs.push_back(describe_job(ranks_.size()));
  results_.inputs.push_back(input);
  for (const auto& measurement : measurements_) {
    const std::string settings = measurement->settings + formatted("seed = {}\n", seed_);
    MeasurementRecord& record = results_.measurements[measurement->name];
    if (record.observables.empty()) record.settings = settings;
    const std::string stored = line_only_in(record.settings, settings);
    require(
        record.settings == settings,
        "'{}' holds the measurement '{}' {}; give the new one another name, name another file, "
        "or start again with --overwrite",
        path_, measurement->name,
        stored.empty() ? "without " + line_only_in(settings, record.settings) : "with " + stored);
  }
}

bool ResultsStore::has(const Measurement& measurement, const std::string& configuration) const {
  const auto record = results_.measurements.find(measurement.name);
  return record != results_.measurements.end() &&
         record->second.observables.count(configuration) > 0;
}

Observables ResultsStore::measure(const Measurement& measurement, const GaugeField& gauge,
                                  const std::string& configuration) const {
  const Region region(measurement.name);
  const Stopwatch watch;
  const std::string file = std::filesystem::path(configuration).filename().string();
  Observables found =
      measurement.measure(gauge, stable_hash(formatted("{}/{}/{}", seed_, measurement.name, file)));
  found["seconds"] = {{watch.seconds()}};
  return found;
}

void ResultsStore::add(const std::string& configuration, const ConfigurationRecord& record,
                       const Coordinate& size, GaugeKind kind,
                       std::map<std::string, Observables> found) {
  has_news_ = true;
  if (ranks_.rank() != 0) return;
  results_.size = size;
  results_.colors = kind.group.colors();
  results_.group = kind.group.word();
  results_.is_open = kind.is_open();
  results_.configurations[configuration] = record;
  for (auto& [name, observables] : found) {
    observables["run"] = {{static_cast<double>(results_.runs.size() - 1)}};
    results_.measurements[name].observables[configuration] = std::move(observables);
  }
}

void ResultsStore::drop(const std::string& configuration) {
  has_news_ = true;
  results_.configurations.erase(configuration);
  for (auto& entry : results_.measurements) entry.second.observables.erase(configuration);
}

void ResultsStore::save(bool even_if_unchanged) {
  if (!ranks_.any(has_news_ || even_if_unchanged)) return;
  const Region region("write the results", RegionKind::files);
  const Stopwatch watch;
  write_results(path_, results_, ranks_);
  has_news_ = false;
  write_seconds_ = watch.seconds();
  since_write_ = {};
}

void ResultsStore::save_if_due() {
  if (ranks_.any(since_write_.seconds() > 20 * write_seconds_)) save();
}

std::vector<Summary> ResultsStore::summaries(const std::vector<std::string>& configurations) const {
  std::vector<Summary> all;
  if (ranks_.rank() != 0) return all;
  for (const auto& measurement : measurements_) {
    const MeasurementRecord& record = results_.measurements.at(measurement->name);
    Samples samples;
    for (const std::string& name : configurations) {
      if (record.observables.count(name) == 0) continue;
      samples.observables.push_back(&record.observables.at(name));
      samples.numbers.push_back(static_cast<double>(number_of(name)));
    }
    // Several chains, or names without numbers, are counted instead.
    Scalars& numbers = samples.numbers;
    if (std::adjacent_find(numbers.begin(), numbers.end(), std::greater_equal<>()) != numbers.end())
      std::iota(numbers.begin(), numbers.end(), 1);
    Summary& summary = all.emplace_back(
        Summary{measurement->name, record.settings, static_cast<int>(numbers.size())});
    if (numbers.empty()) continue;
    measurement->summarize(summary, samples);
    add_doubts(summary);
  }
  return all;
}

ConfigurationRecord record_of(const GaugeField& gauge, const GaugeMetadata& metadata) {
  ConfigurationRecord record{plaquette(gauge), link_trace(gauge)};
  for (const auto& [key, value] : metadata.keys)
    record.metadata += printable(formatted("{} = {}", key, value)) + "\n";
  return record;
}

bool is_same_field(const ConfigurationRecord& a, const ConfigurationRecord& b) {
  return std::abs(a.plaquette - b.plaquette) < Fingerprint::kSingleRounding &&
         std::abs(a.link_trace - b.link_trace) < Fingerprint::kSingleRounding;
}

std::int64_t number_of(const std::string& configuration) {
  std::filesystem::path file = std::filesystem::path(configuration).filename();
  const std::string ending = lower_case(file.extension().string());
  if (ending == ".h5" || ending == ".hdf5") file = file.stem();
  const std::string name = file.string();
  const std::size_t end = name.find_last_of("0123456789") + 1;
  std::int64_t number = -1;
  if (end > 0)
    std::from_chars(&name[name.find_last_not_of("0123456789", end - 1) + 1], &name[end], number);
  return number;
}

}  // namespace latko::detail
