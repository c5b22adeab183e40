// Rank 0 lists what is to be done. In each round every group of ranks takes one configuration, and
// then rank 0 stores what they have found.

#include <latko/ensemble/ensemble.hpp>

#include <set>
#include <sstream>

#include <latko/core/detail/report/html_page.hpp>
#include <latko/core/detail/runtime/interrupt.hpp>
#include <latko/core/profiler.hpp>
#include <latko/ensemble/detail/results_store.hpp>
#include <latko/io/detail/staged_file.hpp>
#include <latko/io/read_gauge.hpp>

#include "configurations.hpp"
#include "messages.hpp"

namespace latko {
namespace {

using detail::element;
using detail::Finding;
using detail::formatted;
using detail::require;
using detail::Task;

/// What a configuration's file says of the actions that made it, if anything.
std::string actions_of(const ConfigurationRecord& record) {
  std::istringstream lines(record.metadata);
  std::string actions;
  for (std::string line; std::getline(lines, line);) {
    if (line.rfind(kActionKey, 0) == 0)
      actions += (actions.empty() ? "" : "; ") + line.substr(line.find('=') + 2);
  }
  return actions;
}

class EnsembleRun {
 public:
  EnsembleRun(const EnsembleSettings& settings, const Communicator& world,
              const EnsembleOptions& options)
      : settings_(settings),
        world_(world),
        options_(options),
        group_size_(world.size() / options.groups),
        group_(world.split(world.rank() / group_size_, world.rank())),
        store_(settings.output, settings.measurements, settings.seed, settings.text, world,
               options.overwrite) {}

  EnsembleResult complete() {
    const std::vector<Task> tasks = plan();
    const Stopwatch watch;
    for (std::size_t first = 0; first < tasks.size(); first += options_.groups) {
      result_.was_stopped = world_.any(options_.proceed && !options_.proceed());
      if (result_.was_stopped) break;
      run_round(tasks, first, watch);
    }
    store_.save();
    on_first_rank([&] {
      leave_out_strays();
      result_.summaries = store_.summaries(selected_);
    });
    result_.failures = detail::broadcast_value(world_, result_.failures, 0);
    if (!settings_.report.empty())
      detail::StagedFile(settings_.report, world_, {detail::FileKind::unknown}).commit(page());
    return result_;
  }

 private:
  void on_first_rank(const std::function<void()>& work) const {
    world_.agree([&] {
      if (world_.rank() == 0) work();
    });
  }

  void note(const std::string& text) const {
    if (options_.on_note) options_.on_note(text);
  }

  void fail(const EnsembleFailure& failure) {
    result_.failures.push_back(failure);
    note(formatted("left out '{}': {}", failure.configuration, failure.why));
  }

  /// A file is read if it lacks a measurement, or may have changed since it was measured.
  std::vector<Task> plan() {
    std::vector<Task> tasks;
    const Results& results = store_.results();
    on_first_rank([&] {
      selected_ = detail::select_configurations(settings_, results);
      for (const std::string& name : selected_) {
        for (const std::string& output : {settings_.output, settings_.report})
          detail::require_apart(output, name, "configuration");
        Task task{name, {}, results.configurations.count(name) > 0};
        if (task.is_known) task.record = results.configurations.at(name);
        for (std::size_t i = 0; i < settings_.measurements.size(); ++i) {
          if (!store_.has(*settings_.measurements[i], name))
            task.measurements.push_back(static_cast<int>(i));
        }
        const std::string stamp = detail::stamp_of(name);
        if (!task.measurements.empty() || (!stamp.empty() && stamp != task.record.stamp))
          tasks.push_back(task);
      }
    });
    result_.configurations = detail::broadcast_value(world_, static_cast<int>(selected_.size()), 0);
    lattice_ = detail::broadcast_value(
        world_, detail::LatticeKind(results.size, results.group, results.is_open), 0);
    if (lattice_.is_known()) {
      const Group stored = lattice_.kind().group;
      require(settings_.group.value_or(stored) == stored,
              "'{}' holds results for {}; name another output, or start again with --overwrite",
              settings_.output, stored.name());
      check_measurements(lattice_);
    }
    return detail::broadcast_value(world_, tasks, 0);
  }

  void check_measurements(const detail::LatticeKind& lattice) const try {
    for (const auto& measurement : settings_.measurements)
      measurement->check(lattice.extents(), lattice.kind());
  } catch (const InputError& error) {
    throw InputError(
        formatted("the measurements do not suit the configurations: {}", error.what()));
  }

  /// An interrupt reaches one group alone. All then stop, and keep what earlier rounds have found.
  Finding work_in_group(const Task* task) {
    std::optional<Finding> finding;
    try {
      finding = task != nullptr ? work_on(*task) : Finding{};
    } catch (const detail::Interrupted&) {
      finding.reset();
    }
    if (world_.any(!finding)) {
      store_.save();
      throw detail::Interrupted();
    }
    return std::move(finding).value();
  }

  void run_round(const std::vector<Task>& tasks, std::size_t first, const Stopwatch& watch) {
    const std::size_t end = std::min(first + options_.groups, tasks.size());
    const std::size_t own = first + world_.rank() / group_size_;
    const Finding own_finding = work_in_group(own < end ? &tasks[own] : nullptr);
    std::string fatal;
    for (std::size_t i = first; i < end; ++i) {
      Finding finding =
          detail::broadcast_value(world_, own_finding, static_cast<int>(i - first) * group_size_);
      if (fatal.empty()) fatal = finding.fatal;
      take(tasks[i].name, std::move(finding));
    }
    fatal.empty() ? store_.save_if_due() : store_.save();
    require(fatal.empty(), "{}", fatal);
    const double seconds_left =
        watch.seconds() * static_cast<double>(tasks.size() - end) / static_cast<double>(end);
    for (std::size_t i = first; i < end && options_.on_configuration; ++i) {
      options_.on_configuration(
          {tasks[i].name, static_cast<int>(i + 1), static_cast<int>(tasks.size()), seconds_left});
    }
  }

  std::optional<GaugeField> read(const Task& task, Finding& finding) const try {
    const Region region("read a configuration", RegionKind::files);
    const std::string stamp = detail::stamp_of(task.name);
    GaugeHints hints{std::nullopt, std::nullopt, settings_.group};
    if (lattice_.is_known()) {
      const GaugeKind kind = lattice_.kind();
      hints = {lattice_.extents(), kind.group.colors(), settings_.group, kind.boundary};
    }
    const GaugeFile file = read_usable_gauge(task.name, group_, options_.geometry, hints);
    finding.warnings = file.warnings;
    finding.record = detail::record_of(file.gauge, file.metadata);
    finding.record.stamp = stamp;
    finding.is_other_field = task.is_known && !detail::is_same_field(finding.record, task.record);
    require(!finding.is_other_field,
            "it is not the field that was measured under this name; name another output, or start "
            "again with --overwrite");
    return file.gauge;
  } catch (const InputError& error) {
    finding.failures.push_back({task.name, error.what()});
    return std::nullopt;
  }

  Finding work_on(const Task& task) const {
    Finding finding;
    const std::optional<GaugeField> gauge = read(task, finding);
    if (!gauge) return finding;
    try {
      const detail::LatticeKind lattice(gauge->geometry().size(), gauge->group().word(),
                                        gauge->is_open());
      check_measurements(lattice);
      finding.lattice = lattice;
      for (const int index : task.measurements) {
        const Measurement& measurement = *settings_.measurements[index];
        try {
          finding.found.emplace(measurement.name, store_.measure(measurement, *gauge, task.name));
        } catch (const ConvergenceError& error) {
          finding.failures.push_back(
              {task.name, formatted("in '{}', {}", measurement.name, error.what()), true});
        }
      }
    } catch (const InputError& error) {
      finding.fatal = error.what();
    }
    return finding;
  }

  void take(const std::string& name, Finding finding) {
    for (const std::string& warning : finding.warnings) note(warning);
    for (const EnsembleFailure& failure : finding.failures) fail(failure);
    if (finding.is_other_field)
      selected_.erase(std::remove(selected_.begin(), selected_.end(), name), selected_.end());
    if (!finding.lattice.is_known()) return;
    if (!lattice_.is_known()) lattice_ = finding.lattice;
    // In the first round, the groups do not yet know what to expect.
    if (finding.lattice.size != lattice_.size || finding.lattice.kind() != lattice_.kind()) {
      return fail({name, formatted("it is not an {} field of the size {}, as the others are",
                                   lattice_.kind().name(), lattice_.extents())});
    }
    if (finding.found.empty() && !finding.fatal.empty()) return;
    result_.measured += finding.found.empty() ? 0 : 1;
    store_.add(name, finding.record, lattice_.extents(), lattice_.kind(), std::move(finding.found));
  }

  /// One field under two names would count twice. Under two numbers, a rejected trajectory has
  /// repeated it, and it must. A field of another action belongs to another ensemble.
  void leave_out_strays() {
    const auto& records = store_.results().configurations;
    std::map<std::int64_t, std::vector<std::string>> by_number;
    std::vector<std::string> kept;
    for (const std::string& name : selected_) {
      if (records.count(name) == 0) continue;
      const std::string actions = actions_of(records.at(name));
      if (actions_.empty()) actions_ = actions;
      if (!actions.empty() && actions != actions_) {
        fail({name, formatted("it was made with '{}', and the earlier ones with '{}'", actions,
                              actions_)});
        continue;
      }
      std::vector<std::string>& earlier = by_number[detail::number_of(name)];
      const auto twin = std::find_if(earlier.begin(), earlier.end(), [&](const std::string& other) {
        return detail::is_same_field(records.at(name), records.at(other));
      });
      if (twin != earlier.end()) {
        fail({name, formatted("it is a copy of '{}'", *twin)});
        continue;
      }
      earlier.push_back(name);
      kept.push_back(name);
    }
    selected_ = kept;
  }

  std::string page() const {
    if (world_.rank() != 0) return "";
    const auto row = [](const char* term, const std::string& text) {
      return element("dt", term) + element("dd", text) + "\n";
    };
    std::string body = "<dl>\n";
    if (!selected_.empty()) {
      body += row("Lattice", formatted("{}, {}", lattice_.extents(), lattice_.kind().name()));
      body += row("Configurations",
                  formatted("{} of {}, from {} to {}", selected_.size(), result_.configurations,
                            selected_.front(), selected_.back()));
      if (!actions_.empty()) body += row("Made with", actions_);
    }
    body += row("Analysed", store_.results().runs.back());
    for (const EnsembleFailure& failure : result_.failures)
      body += row("Left out", failure.configuration + ": " + failure.why);
    body += "</dl>\n" + element("p",
                                "All values are in lattice units. Errors allow for "
                                "autocorrelation, and a band shows a fit with its error.");
    return detail::html_page("Results in " + settings_.output,
                             body + summaries_html(result_.summaries));
  }

  const EnsembleSettings& settings_;
  const Communicator& world_;
  const EnsembleOptions& options_;
  int group_size_;
  Communicator group_;
  detail::ResultsStore store_;
  detail::LatticeKind lattice_;
  std::vector<std::string> selected_;  // on rank 0
  std::string actions_;                // of those
  EnsembleResult result_;
};

}  // namespace

EnsembleResult run_ensemble(const EnsembleSettings& settings, const Communicator& world,
                            const EnsembleOptions& options) {
  require(options.groups > 0 && world.size() % options.groups == 0,
          "{} rank(s) cannot form {} equal groups", world.size(), options.groups);
  std::set<std::string> names;
  for (const auto& measurement : settings.measurements) {
    require(!measurement->name.empty() && names.insert(measurement->name).second,
            "each measurement needs a name of its own");
  }
  if (!settings.report.empty()) {
    world.agree([&] {
      if (world.rank() != 0) return;
      detail::require_apart(settings.report, settings.output, "file of results");
      detail::require_own_page(settings.report);
    });
    // This is refused where the last one would be.
    (void)detail::StagedFile(settings.report, world, {detail::FileKind::unknown});
  }
  return EnsembleRun(settings, world, options).complete();
}

}  // namespace latko
