#include "chain_measurements.hpp"

#include <latko/io/detail/file_kind.hpp>

namespace latko::detail {

ChainMeasurements::ChainMeasurements(const RunSettings& settings, const Communicator& ranks,
                                     const RunOptions& options, bool resumes)
    : settings_(settings), ranks_(ranks), options_(options) {
  if (settings.measurements.empty()) return;
  require(!settings.results.empty(), "measurements need a file of results");
  for (const auto& measurement : settings.measurements) {
    require(measurement->every > 0, "the interval of a measurement must be positive");
  }
  const bool overwrites = options.old_checkpoint == OldCheckpoint::overwrite;
  ranks.agree([&] {
    if (!settings.checkpoint.empty())
      require_apart(settings.results, settings.checkpoint, "checkpoint");
    require(ranks.rank() > 0 || resumes || overwrites ||
                kind_of_lattice_file(settings.results) != FileKind::results,
            "'{}' already holds results; name another file, or give --overwrite", settings.results);
  });
  store_.emplace(settings.results, settings.measurements, settings.seed, settings.text, ranks,
                 overwrites);
}

void ChainMeasurements::begin(int done, const std::string& ensemble_id) {
  if (!store_) return;
  ranks_.agree([&] {
    const std::string key = formatted("{} = ", kEnsembleIdKey);
    for (const auto& [name, record] : store_->results().configurations) {
      const auto has = [&text = record.metadata](const std::string& part) {
        return text.find(part) != std::string::npos;
      };
      require(!has(key) || has(key + ensemble_id),
              "'{}' holds results of another chain, such as those of '{}'; name another file",
              settings_.results, name);
      if (number_of(name) >= done) ahead_.emplace(number_of(name), name);
    }
  });
  // The results of a chain that is overwritten must not come back after a kill.
  store_->save(/*even_if_unchanged=*/done == 0);
}

void ChainMeasurements::measure(const Trajectory& trajectory, const GaugeField& gauge,
                                const GaugeMetadata& metadata) {
  if (!store_) return;
  drop_if_changed(trajectory.number, gauge);
  if (trajectory.is_warm_up) return;
  const std::string name =
      formatted("{}.{}", settings_.save.empty() ? "trajectory" : settings_.save, trajectory.number);
  for (const auto& measurement : settings_.measurements) {
    if (trajectory.number % measurement->every != 0 || ranks_.any(store_->has(*measurement, name)))
      continue;
    try {
      store_->add(name, record_of(gauge, metadata), settings_.size, gauge.kind(),
                  {{measurement->name, store_->measure(*measurement, gauge, name)}});
    } catch (const ConvergenceError& error) {
      ++unconverged_;
      if (options_.callbacks.on_note) {
        options_.callbacks.on_note(formatted("'{}' leaves out trajectory {}: {}", measurement->name,
                                             trajectory.number, error.what()));
      }
    }
  }
  store_->save_if_due();
}

void ChainMeasurements::drop_if_changed(int trajectory, const GaugeField& gauge) {
  const auto [first, end] = ahead_.equal_range(trajectory);
  if (!ranks_.any(first != end)) return;
  const ConfigurationRecord record = record_of(gauge, {});
  for (auto entry = first; entry != end; ++entry) {
    if (!is_same_field(record, store_->results().configurations.at(entry->second)))
      store_->drop(entry->second);
  }
  ahead_.erase(first, end);
}

void ChainMeasurements::save() {
  if (store_) store_->save();
}

void ChainMeasurements::add_to(RunResult& result) const {
  if (!store_) return;
  const auto done = static_cast<int>(result.history.size());
  std::map<std::int64_t, std::string> by_number;
  for (const auto& entry : store_->results().configurations)
    by_number.emplace(number_of(entry.first), entry.first);
  std::vector<std::string> names;
  for (const auto& [number, name] : by_number) {
    if (number > done - result.averaged && number <= done) names.push_back(name);
  }
  ranks_.agree([&] { result.summaries = store_->summaries(names); });
  result.unconverged_measurements = unconverged_;
}

}  // namespace latko::detail
