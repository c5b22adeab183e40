#include <latko/core/profiler.hpp>

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <numeric>
#include <optional>
#include <sstream>

#include <latko/core/detail/report/paths.hpp>
#include <latko/core/detail/report/text.hpp>
#include <latko/core/detail/runtime/broadcast_text.hpp>
#include <latko/core/error.hpp>

#include "kokkos_watch.hpp"
#include "profile_report.hpp"
#include "recorder.hpp"

namespace latko {
namespace {

using detail::check_mpi;
using detail::environment_variable;
using detail::formatted;
using detail::require;

std::atomic<bool> is_taken = false;

void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  require(!error, "cannot make or write the folder '{}': {}", folder.string(), error.message());
}

std::string joined_on_first_rank(const Communicator& ranks, const std::string& text) {
  const auto length = static_cast<int>(text.size());
  std::vector<int> lengths(ranks.size());
  check_mpi(MPI_Gather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0, ranks.handle()),
            "MPI_Gather");
  std::vector<int> starts(ranks.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string all(static_cast<std::size_t>(starts.back()) + lengths.back(), ' ');
  check_mpi(MPI_Gatherv(text.data(), length, MPI_CHAR, all.data(), lengths.data(), starts.data(),
                        MPI_CHAR, 0, ranks.handle()),
            "MPI_Gatherv");
  return all;
}

/// Finds the least and the most time over the ranks, for each entry that rank 0 has. A rank without
/// the entry counts as zero. Any other entry keeps this rank's own time.
class SpreadFinder {
 public:
  void add(const std::string& key, double seconds, Spread& spread) {
    spread = {seconds, seconds};
    // Shortened names may coincide.
    const std::string unique = formatted("{}\t{}", key, repeats_[key]++);
    keys_ += unique + '\n';
    spreads_[unique] = &spread;
  }

  void find(const Communicator& ranks) const {
    std::vector<Spread*> shared;
    std::vector<double> extremes;
    std::istringstream keys(detail::broadcast_text(ranks, keys_, 0));
    for (std::string key; std::getline(keys, key);) {
      const auto found = spreads_.find(key);
      const Spread* own = shared.emplace_back(found == spreads_.end() ? nullptr : found->second);
      const double seconds = own == nullptr ? 0 : own->most;
      extremes.insert(extremes.end(), {-seconds, seconds});
    }
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, extremes.data(), static_cast<int>(extremes.size()),
                            MPI_DOUBLE, MPI_MAX, ranks.handle()),
              "MPI_Allreduce");
    for (std::size_t i = 0; i < shared.size(); ++i) {
      if (shared[i] != nullptr) *shared[i] = {std::abs(extremes[2 * i]), extremes[2 * i + 1]};
    }
  }

 private:
  std::string keys_;
  std::map<std::string, int> repeats_;
  std::map<std::string, Spread*> spreads_;
};

void add_other_ranks(ProfileResult& result, const Communicator& ranks) {
  const RankResult own = result.ranks[0];
  result.ranks.resize(ranks.size());
  check_mpi(MPI_Allgather(&own, sizeof own, MPI_BYTE, result.ranks.data(), sizeof own, MPI_BYTE,
                          ranks.handle()),
            "MPI_Allgather");
  SpreadFinder spreads;
  for (PhaseResult& phase : result.phases)
    spreads.add("phase " + phase.path, phase.seconds, phase.spread);
  for (KernelResult& kernel : result.kernels)
    spreads.add("kernel " + kernel.name, kernel.total.seconds, kernel.spread);
  spreads.find(ranks);
}

void add_ceilings(ProfileResult& result, const Communicator& ranks) {
  constexpr int kSamples = 3;
  // The measurement is no part of the program's work.
  const Profile counters = profile();
  const Ceilings all = measure_ceilings(ranks, kSamples);
  detail::mutable_profile() = counters;
  const double share = 1.0 / ranks.size();
  result.ceilings = {share * all.bytes, share * all.double_flops, share * all.single_flops};
  for (KernelResult& kernel : result.kernels) {
    const KernelProfile& total = kernel.total;
    if (total.seconds > 0)
      kernel.roofline_fraction =
          result.ceilings.floor_seconds(total.flops, total.bytes) / total.seconds;
  }
}

}  // namespace

ProfilerOptions ProfilerOptions::from_environment() {
  ProfilerOptions options;
  options.folder = environment_variable("LATKO_PROFILE");
  options.trace_region = environment_variable("LATKO_TRACE_REGION");
  if (const std::string text = environment_variable("LATKO_TRACE_EVENTS"); !text.empty()) {
    char* end = nullptr;
    const long long events = std::strtoll(text.c_str(), &end, 10);
    require(*end == '\0' && events >= 0 && events <= kMostTraceEvents,
            "LATKO_TRACE_EVENTS is '{}', but must be a whole number from 0 to {}", text,
            kMostTraceEvents);
    options.trace_events = static_cast<int>(events);
  }
  return options;
}

struct Profiler::Session {
  Communicator ranks;
  ProfilerOptions options;
  detail::Recorder recorder;
  std::optional<detail::KokkosWatch> watch;

  Session(Communicator communicator, ProfilerOptions chosen)
      : ranks(std::move(communicator)),
        options(std::move(chosen)),
        recorder(options.title, options.trace_region,
                 options.folder.empty() ? 0 : options.trace_events / ranks.size()),
        watch(std::in_place) {
    is_taken = true;
  }
  ~Session() { is_taken = false; }

  void add_limits_reached(ProfileResult& result) const {
    const detail::Trace& trace = recorder.trace();
    const bool is_cut = ranks.any(trace.is_cut);
    const bool is_empty = ranks.max(static_cast<double>(trace.events.size())) == 0;
    if (result.phases.size() == detail::Recorder::kMostRegions)
      result.findings.push_back(
          formatted("There are over {} regions. The others count as part of those around them.",
                    result.phases.size()));
    if (options.folder.empty()) return;
    if (is_cut) {
      result.findings.push_back(
          formatted("The trace stops after {} events, but the tables cover the whole run. "
                    "LATKO_TRACE_REGION picks a region, and LATKO_TRACE_EVENTS sets the limit.",
                    options.trace_events));
    } else if (is_empty) {
      result.findings.push_back(formatted("The trace is empty: no region is called '{}'.",
                                          detail::printable(options.trace_region)));
    }
  }

  void write_files(const ProfileResult& result) const {
    std::string entries =
        joined_on_first_rank(ranks, detail::trace_entries(recorder.trace(), ranks.rank()));
    ranks.agree([&] {
      if (ranks.rank() != 0 || options.folder.empty()) return;
      detail::replace_file(options.folder / "summary.txt", summary_of(result));
      detail::replace_file(options.folder / "kernels.csv", detail::kernels_csv(result));
      detail::replace_file(options.folder / "profile.json", detail::profile_json(result));
      detail::replace_file(options.folder / "report.html", detail::report_html(result));
      detail::replace_file(options.folder / "trace.json", detail::trace_file(std::move(entries)));
    });
  }
};

Profiler::Profiler(const Communicator& communicator, ProfilerOptions options) {
  // Only the first rank writes, and the others need to know just whether it does.
  const bool writes = communicator.any(communicator.rank() == 0 && !options.folder.empty());
  if (communicator.rank() != 0) options.folder = writes ? "." : "";
  communicator.agree([&] {
    require(!is_running(), "a profiler is already running; is LATKO_PROFILE set?");
    require(options.trace_events >= 0 && options.trace_events <= ProfilerOptions::kMostTraceEvents,
            "a trace takes 0 to {} events, not {}", ProfilerOptions::kMostTraceEvents,
            options.trace_events);
    if (options.folder.empty()) return;
    // The program may change its folder.
    options.folder = std::filesystem::absolute(options.folder);
    if (communicator.rank() == 0) make_folder(options.folder);
  });
  session_ = std::make_unique<Session>(communicator, std::move(options));
}

Profiler::~Profiler() = default;

bool Profiler::is_running() { return is_taken; }

ProfileResult Profiler::finish() {
  require(session_ != nullptr, "this profiler has already finished");
  const std::unique_ptr<Session> session = std::move(session_);
  const Communicator& ranks = session->ranks;
  session->watch.reset();
  ProfileResult result = session->recorder.finish();
  result.title = session->options.title;
  result.system = system_info();
  add_other_ranks(result, ranks);
  if (session->options.measure_ceilings) add_ceilings(result, ranks);
  result.findings = system_warnings(ranks);
  for (std::string& finding : detail::findings_of(result))
    result.findings.push_back(std::move(finding));
  session->add_limits_reached(result);
  session->write_files(result);
  return result;
}

}  // namespace latko
