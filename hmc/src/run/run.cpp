#include <latko/hmc/run.hpp>

#include <algorithm>
#include <sstream>

#include <latko/core/detail/report/text.hpp>
#include <latko/hmc/heat_bath_chain.hpp>
#include <latko/io/read_gauge.hpp>
#include <latko/operators/gauge/gauge_copy.hpp>

#include "chain_files.hpp"
#include "chain_measurements.hpp"
#include "chain_review.hpp"
#include "checkpoint_pace.hpp"

namespace latko {
namespace {

using detail::formatted;
using detail::require;

/// The first line in which two labels differ.
std::string first_difference(const std::string& stored, const std::string& wanted) {
  std::istringstream a(stored);
  std::istringstream b(wanted);
  std::string old_line;
  std::string new_line;
  while (old_line == new_line && (a || b)) {
    if (!std::getline(a, old_line)) old_line = "no more";
    if (!std::getline(b, new_line)) new_line = "no more";
  }
  return formatted("'{}' where the run has '{}'", old_line, new_line);
}

void check_theory(const RunSettings& settings) {
  check_gauge_action(settings.gauge, settings.kind());
  for (const Action& fermion : settings.fermions) check_fermion(fermion, settings.kind());
  if (settings.heat_bath) check_heat_bath(settings);
  for (const auto& measurement : settings.measurements)
    measurement->check(settings.size, settings.kind());
}

void check_start(const GaugeField& gauge, const RunSettings& settings, const Communicator& ranks) {
  const Geometry& geometry = gauge.geometry();
  require(geometry.communicator().handle() == ranks.handle(),
          "the start is on another communicator than the run");
  const GaugeKind kind(
      settings.group.value_or(gauge.colors() == settings.colors ? gauge.group()
                                                                : Group(settings.colors)),
      settings.boundary.value_or(gauge.boundary()));
  require(geometry.size() == settings.size && gauge.kind() == kind,
          "the start is an {} field of size {}, but the run is for an {} field of size {}",
          gauge.kind().name(), geometry.size(), kind.name(), settings.size);
}

class Run {
 public:
  Run(RunSettings settings, const Communicator& communicator, const RunOptions& options)
      : settings_(std::move(settings)),
        ranks_(communicator),
        failing_ranks_(communicator.split(0, 0)),
        options_(options),
        files_(settings_, ranks_, options),
        measurements_(settings_, ranks_, options,
                      options.old_checkpoint == OldCheckpoint::resume && files_.has_checkpoint()),
        pace_(settings_.checkpoint_every),
        metadata_(metadata_of(settings_)) {}

  RunResult complete() {
    const bool resumes = options_.old_checkpoint == OldCheckpoint::resume;
    if (resumes && files_.has_checkpoint()) {
      resume();
    } else {
      if (resumes) {
        note(formatted("there is no checkpoint '{}' yet, so the chain starts from its beginning",
                       settings_.checkpoint));
      }
      start();
    }
    RunResult result{{}, done()};
    try {
      // The last run may have ended between its checkpoint and the measurements on it.
      if (done() > 0) measure();
      result.was_stopped = !make_trajectories();
      measurements_.save();
    } catch (const std::exception&) {
      checkpoint_after_error();
      throw;
    }
    if (written_ != done()) write();
    result.history = chain_->history();
    result.stages = stages_;
    result.kind = settings_.kind();
    result.gauge = chain_->gauge();
    result.metadata = metadata();
    result.terms = terms();
    detail::add_averages(result, settings_, [this](const std::string& text) { note(text); });
    measurements_.add_to(result);
    return result;
  }

 private:
  int done() const { return static_cast<int>(chain_->history().size()); }

  /// A heat bath has none.
  std::vector<Term> terms() const {
    const auto* hmc = dynamic_cast<const MarkovChain*>(chain_.get());
    return hmc != nullptr ? hmc->terms() : std::vector<Term>{};
  }

  void make_chain(const GaugeField& gauge, std::uint64_t key,
                  std::vector<Trajectory> history = {}) {
    if (const auto text = gauge.geometry().note_on_lanes()) note(*text);
    if (settings_.heat_bath) {
      chain_ = std::make_unique<HeatBathChain>(gauge, settings_.gauge.beta, *settings_.heat_bath,
                                               key, std::move(history), settings_.gauge.c_g);
      return;
    }
    auto hmc = std::make_unique<MarkovChain>(gauge, make_dynamics(settings_, gauge), key,
                                             std::move(history));
    // While a cold or hot start thermalises, ΔH is extensive, so its limit must be too.
    const double degrees = 4.0 * static_cast<double>(volume_of(settings_.size)) *
                           dimension_of(Representation::adjoint, gauge.group());
    if (starts_afresh(settings_))
      hmc->largest_warm_up_dh = std::max(hmc->largest_warm_up_dh, 2e-3 * degrees);
    hmc->reversibility_every = settings_.reversibility_every;
    chain_ = std::move(hmc);
  }

  void note(const std::string& text) const {
    if (options_.callbacks.on_note) options_.callbacks.on_note(text);
  }

  GaugeMetadata metadata() const {
    GaugeMetadata all = metadata_;
    all.keys[kTrajectoryKey] = formatted("{}", done());
    return all;
  }

  /// Returns false if it was told to stop.
  bool make_trajectories() {
    ChainCallbacks callbacks = options_.callbacks;
    if (callbacks.proceed) {
      callbacks.proceed = [&](int step) {
        pace_.poll();
        return !ranks_.any(!options_.callbacks.proceed(step));
      };
    }
    while (done() < settings_.trajectories) {
      const std::optional<Trajectory> trajectory =
          chain_->advance(detail::is_warming_up(settings_, chain_->history()), callbacks);
      if (!trajectory) return false;
      finish(*trajectory);
      if (detail::should_give_up(chain_->history(), stages_.back().first)) break;
    }
    return true;
  }

  /// All that follows a finished trajectory, of either algorithm.
  void finish(const Trajectory& trajectory) {
    keep_states();
    // In this order, a kill between the two cannot lose a configuration.
    save_if_due();
    if (!settings_.checkpoint.empty() &&
        pace_.is_due(done(), options_.callbacks.proceed != nullptr, ranks_)) {
      // A resumed chain cannot make the measurements of earlier trajectories.
      measurements_.save();
      write();
    }
    measure();
    if (options_.on_trajectory) options_.on_trajectory(trajectory);
    if (options_.on_configuration)
      options_.on_configuration(trajectory, {chain_->gauge(), metadata()});
  }

  void measure() { measurements_.measure(chain_->history().back(), chain_->gauge(), metadata()); }

  /// Saves the terms' states after each whole trajectory, as an interrupted one may change them.
  void keep_states() {
    states_.clear();
    for (const Term& term : terms()) states_.push_back(term.action->state());
  }

  void save_if_due() const {
    if (!settings_.save.empty() && done() > 0 && done() % settings_.save_every == 0)
      files_.save(done(), chain_->gauge(), metadata());
  }

  void write() {
    if (settings_.checkpoint.empty()) return;
    const Stopwatch watch;
    write_checkpoint(settings_.checkpoint, {chain_->gauge(), label_of(settings_), chain_->key(),
                                            chain_->history(), states_, stages_, metadata()});
    written_ = done();
    pace_.has_written(watch.seconds());
  }

  /// Keeps the finished trajectories of a run that an error ends.
  void checkpoint_after_error() {
    constexpr double kSecondsToWait = 10;
    const bool is_behind = !settings_.checkpoint.empty() && written_ != done();
    if (!is_behind && settings_.measurements.empty()) return;
    if (!detail::do_all_arrive(failing_ranks_.handle(), kSecondsToWait)) return;
    const auto attempt = [this](const std::function<void()>& step) {
      try {
        step();
      } catch (const Error& error) {
        note(error.what());
      }
    };
    attempt([this] { measurements_.save(); });
    if (!is_behind) return;
    attempt([this] {
      write();
      note(formatted("the checkpoint holds the {} finished trajectories", done()));
    });
  }

  /// Chains that differ in anything get other identifiers.
  std::string identifier(const std::string& origin) const {
    const std::uint64_t hash = detail::stable_hash(
        formatted("{}{}{}", label_of(settings_).physics, chain_->key(), origin));
    return formatted("{:016x}", hash);
  }

  /// What the settings leave open comes from the start's file.
  void take_kind_of(const GaugeField& gauge) {
    if (!settings_.group && gauge.colors() == settings_.colors) settings_.group = gauge.group();
    if (!settings_.boundary) settings_.boundary = gauge.boundary();
    check_theory(settings_);
    metadata_ = metadata_of(settings_);
  }

  Configuration read_start() const {
    const GaugeFile file =
        read_usable_gauge(settings_.start, ranks_, options_.geometry,
                          {settings_.size, settings_.colors, settings_.group, settings_.boundary});
    for (const std::string& warning : file.warnings) note(warning);
    return {file.gauge, file.metadata};
  }

  void start_from(const Configuration& start) {
    const GaugeField& gauge = start.gauge;
    take_kind_of(gauge);
    reunitarize(gauge);
    // The file's ensemble and trajectory enter the key too. A job that rejected everything ends on
    // the links that it began with, and the next job must still draw new random numbers.
    const std::string id = start.metadata.value_of(kEnsembleIdKey);
    const std::uint64_t origin =
        id.empty()
            ? 0
            : detail::stable_hash(formatted("{} {}", id, start.metadata.value_of(kTrajectoryKey)));
    make_chain(gauge, Chain::key_for(gauge, settings_.seed + origin));
  }

  void start() {
    if (settings_.md.steps == 0) settings_.md.steps = usual_steps(settings_.size);
    if (starts_afresh(settings_)) {
      const Geometry geometry(ranks_, settings_.size, options_.geometry);
      const GaugeField gauge = settings_.start == "cold"
                                   ? GaugeField(geometry, settings_.kind())
                                   : random_gauge(geometry, settings_.kind(), {settings_.seed});
      if (settings_.start == "hot") reunitarize(gauge);
      make_chain(gauge, settings_.seed);
    } else if (options_.start) {
      start_from({copy_of(options_.start->gauge), options_.start->metadata});
    } else {
      start_from(read_start());
    }
    stages_ = {{1, label_of(settings_).algorithm}};
    metadata_.keys[kEnsembleIdKey] = identifier(formatted(
        "{}{}{}", stages_[0].algorithm, settings_.start == "hot", settings_.warmup.value_or(-1)));
    keep_states();
    files_.remove_configurations();
    measurements_.begin(0, metadata_.value_of(kEnsembleIdKey));
    write();
  }

  void resume() {
    const Stopwatch watch;
    const Checkpoint stored = read_checkpoint(settings_.checkpoint, ranks_, options_.geometry,
                                              settings_.warmup.value_or(0));
    // Until the first write has been timed, it is taken to be as long as this read.
    pace_.has_written(watch.seconds());
    if (settings_.md.steps == 0) settings_.md.steps = steps_of(stored.label.algorithm);
    // The checkpoint of a heat bath states none.
    if (settings_.md.steps == 0) settings_.md.steps = usual_steps(settings_.size);
    if (!starts_afresh(settings_)) take_kind_of(stored.gauge);
    const ChainLabel label = label_of(settings_);
    if (stored.label.physics != label.physics) {
      throw InputError(
          formatted("the checkpoint '{}' is of another chain: it has {}; to start a new chain from "
                    "its links, name it as the start",
                    settings_.checkpoint, first_difference(stored.label.physics, label.physics)));
    }
    make_chain(stored.gauge, stored.key, stored.history);
    const std::vector<Term> own = terms();
    if (stored.label.algorithm == label.algorithm && stored.states.size() == own.size()) {
      for (std::size_t i = 0; i < stored.states.size(); ++i)
        own[i].action->restore(stored.states[i]);
    } else {
      note(formatted(
          "the checkpoint has {}; the averages begin anew, and so do any rational approximations",
          first_difference(stored.label.algorithm, label.algorithm)));
    }
    written_ = done();
    keep_states();
    if (done() < settings_.warmup.value_or(0) && !detail::is_warming_up(settings_, stored.history))
      note("the warm-up has ended, so the longer one only leaves trajectories out of the averages");

    stages_ = stored.stages;
    while (!stages_.empty() && stages_.back().first > done()) stages_.pop_back();
    if (stages_.empty() || stages_.back().algorithm != label.algorithm)
      stages_.push_back({done() + 1, label.algorithm});
    const std::string id = stored.metadata.value_of(kEnsembleIdKey);
    metadata_.keys[kEnsembleIdKey] = id.empty() ? identifier(stages_[0].algorithm) : id;
    files_.check_later_configurations(done(), metadata_.value_of(kEnsembleIdKey));
    measurements_.begin(done(), metadata_.value_of(kEnsembleIdKey));
    // An error may have ended the last run between this trajectory and its configuration.
    save_if_due();
  }

  RunSettings settings_;
  const Communicator& ranks_;
  // A duplicate, so that the barrier after an error cannot match another rank's pending sum.
  Communicator failing_ranks_;
  const RunOptions& options_;
  detail::ChainFiles files_;
  detail::ChainMeasurements measurements_;
  detail::CheckpointPace pace_;
  GaugeMetadata metadata_;
  std::unique_ptr<Chain> chain_;
  std::vector<Stage> stages_;
  std::vector<std::vector<double>> states_;
  int written_ = 0;  // the trajectories in the checkpoint
};

}  // namespace

RunResult run_hmc(const RunSettings& settings, const Communicator& communicator,
                  const RunOptions& options) {
  require(settings.trajectories >= 0 && settings.warmup.value_or(0) >= 0,
          "the numbers of trajectories must not be negative");
  require(settings.checkpoint_every > 0 && settings.save_every > 0,
          "the intervals of checkpoints and configurations must be positive");
  check_gauge_format(settings.save_format, settings.colors);
  require(settings.kind().group.colors() == settings.colors,
          "the group {} does not have {} colours", settings.kind().group.name(), settings.colors);
  check_theory(settings);
  if (settings.heat_bath) {
    require(settings.reversibility_every == 0 && !settings.md.measures_every_force,
            "a heat bath has no forces to measure, and no integration to reverse");
  }
  RunSettings own = settings;
  if (options.start) {
    check_start(options.start->gauge, settings, communicator);
    own.start.clear();  // neither cold, nor hot, nor a file
  }
  return Run(std::move(own), communicator, options).complete();
}

}  // namespace latko
