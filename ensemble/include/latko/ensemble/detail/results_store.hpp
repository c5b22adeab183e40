#pragma once

#include <latko/core/profile.hpp>
#include <latko/ensemble/measurement.hpp>
#include <latko/io/detail/file_lock.hpp>
#include <latko/io/gauge_metadata.hpp>

namespace latko::detail {

/// A file of results while a job adds to it, which no other job can meanwhile. Rank 0 alone holds
/// its content.
class ResultsStore {
 public:
  /// Throws an InputError if the file cannot be written, or has other settings for one of the
  /// measurements. `input` is the text of the job's input file. Collective.
  ResultsStore(std::string path, Measurements measurements, std::uint64_t seed,
               const std::string& input, Communicator ranks, bool start_again);

  const Results& results() const { return results_; }
  bool has(const Measurement& measurement, const std::string& configuration) const;

  /// Makes a measurement, and notes its seconds. Its noise depends only on the seed, its name and
  /// the configuration's file name. Collective over the field's ranks.
  Observables measure(const Measurement& measurement, const GaugeField& gauge,
                      const std::string& configuration) const;

  /// `found` is by the names of the measurements.
  void add(const std::string& configuration, const ConfigurationRecord& record,
           const Coordinate& size, GaugeKind kind, std::map<std::string, Observables> found);

  /// Drops all results of a configuration.
  void drop(const std::string& configuration);

  /// Writes the file, if anything has changed. Collective, as is the next.
  void save(bool even_if_unchanged = false);
  /// The same, unless writing would take over a twentieth of the time.
  void save_if_due();

  /// Of these configurations, in this order.
  std::vector<Summary> summaries(const std::vector<std::string>& configurations) const;

 private:
  void open(const std::string& input, bool start_again);

  std::string path_;
  Measurements measurements_;
  std::uint64_t seed_;
  Communicator ranks_;
  std::optional<FileLock> lock_;
  Results results_;
  bool has_news_ = false;
  double write_seconds_ = 0;
  Stopwatch since_write_;
};

/// Without a stamp. Collective.
ConfigurationRecord record_of(const GaugeField& gauge, const GaugeMetadata& metadata);

/// Whether the two are of one field, whatever its precision.
bool is_same_field(const ConfigurationRecord& a, const ConfigurationRecord& b);

/// The last number in a file's name, or −1.
std::int64_t number_of(const std::string& configuration);

}  // namespace latko::detail
