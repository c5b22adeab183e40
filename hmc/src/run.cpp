#include <latko/hmc/run.hpp>

#include <algorithm>
#include <cmath>
#include <sstream>

#include <latko/io/detail/staged_file.hpp>
#include <latko/io/read_gauge.hpp>

namespace latko {
namespace {

using detail::concat;
using detail::require;

GaugeField starting_links(const RunSettings& settings, const Communicator& communicator,
                          const GeometryOptions& options) {
  if (settings.start == "cold") return {{communicator, settings.size, options}, settings.colors};
  GaugeField gauge =
      settings.start == "hot"
          ? random_gauge({communicator, settings.size, options}, settings.colors, {settings.seed})
          : read_gauge(settings.start, communicator, options, {settings.size, settings.colors});
  require(gauge.geometry().size() == settings.size && gauge.colors() == settings.colors, "'",
          settings.start, "' holds an SU(", gauge.colors(), ") field of ", gauge.geometry().size(),
          ", but the run is for SU(", settings.colors, ") and ", settings.size);
  reunitarize(gauge);
  return gauge;
}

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
  return concat("'", old_line, "' where the run has '", new_line, "'");
}

class Run {
 public:
  Run(const RunSettings& settings, const Communicator& communicator, const RunOptions& options)
      : settings_(settings), ranks_(communicator), options_(options), label_(label_of(settings)) {}

  RunResult complete() {
    MarkovChain chain = start();
    RunResult result{{}, static_cast<int>(chain.history().size())};
    ChainCallbacks callbacks = options_.callbacks;
    if (callbacks.proceed)
      callbacks.proceed = [&](int step) {
        return ranks_.max(options_.callbacks.proceed(step) ? 0 : 1) == 0;
      };

    // The terms' states are taken between trajectories, as one that is given up may have changed
    // them.
    Checkpoint latest = checkpoint_of(chain, label_);
    if (result.resumed_at == 0) write(latest);
    int written = result.resumed_at;
    for (int done = result.resumed_at; done < settings_.trajectories; ++done) {
      const std::optional<Trajectory> trajectory =
          chain.advance(done < settings_.warmup, callbacks);
      result.was_stopped = !trajectory;
      if (!trajectory) break;
      latest = checkpoint_of(chain, label_);
      if (options_.on_trajectory) options_.on_trajectory(*trajectory);
      // In this order, a kill between the two cannot lose a configuration.
      if (!settings_.save.empty() && trajectory->number % settings_.save_every == 0)
        write_gauge(saved_name(trajectory->number), chain.gauge(), settings_.save_format);
      if (trajectory->number % settings_.checkpoint_every == 0) written = write(latest);
    }
    if (written != static_cast<int>(latest.history.size())) write(latest);
    result.history = chain.history();
    result.terms = chain.terms();
    add_averages(result);
    return result;
  }

 private:
  void note(const std::string& text) const {
    if (options_.callbacks.on_note) options_.callbacks.on_note(text);
  }

  std::string saved_name(int number) const { return concat(settings_.save, '.', number); }

  /// Returns the trajectories that are safe.
  int write(const Checkpoint& checkpoint) const {
    if (!settings_.checkpoint.empty()) write_checkpoint(settings_.checkpoint, checkpoint);
    return static_cast<int>(checkpoint.history.size());
  }

  bool exists(const std::string& path) const {
    std::error_code unreadable;
    return ranks_.max(ranks_.rank() == 0 && std::filesystem::exists(path, unreadable) ? 1 : 0) > 0;
  }

  /// Refuses a run that would lose files, or could not write them.
  void check_files(bool has_checkpoint) const {
    const OldCheckpoint choice = options_.old_checkpoint;
    require(!has_checkpoint || choice != OldCheckpoint::refuse, "the checkpoint '",
            settings_.checkpoint,
            "' is already there; give --resume to continue it, or --overwrite to start again");
    require(choice != OldCheckpoint::resume || !settings_.checkpoint.empty(),
            "--resume needs a checkpoint in the table [run]");
    if (!settings_.checkpoint.empty()) {
      if (ranks_.rank() == 0) detail::StagedFile::remove_leftovers(settings_.checkpoint);
      const detail::StagedFile trial(settings_.checkpoint, ranks_);
    }
    if (settings_.save.empty()) return;
    const std::string first = saved_name(settings_.save_every);
    require(choice != OldCheckpoint::refuse || !exists(first), "the configuration '", first,
            "' is already there; choose another prefix, or give --overwrite");
    const detail::StagedFile trial(first, ranks_);
  }

  MarkovChain start() const {
    const bool has_checkpoint = !settings_.checkpoint.empty() && exists(settings_.checkpoint);
    check_files(has_checkpoint);
    if (options_.old_checkpoint == OldCheckpoint::resume) {
      if (has_checkpoint) return resume();
      note(concat("there is no checkpoint '", settings_.checkpoint,
                  "' yet, so the chain starts from its beginning"));
    }
    const GaugeField gauge = starting_links(settings_, ranks_, options_.geometry);
    return {gauge, make_dynamics(settings_, gauge), settings_.seed};
  }

  MarkovChain resume() const {
    const Checkpoint stored = read_checkpoint(settings_.checkpoint, ranks_, options_.geometry);
    if (stored.label.physics != label_.physics) {
      throw InputError(concat("the checkpoint '", settings_.checkpoint,
                              "' is of another chain: it has ",
                              first_difference(stored.label.physics, label_.physics),
                              "; to start a new chain from its links, name it as the start"));
    }
    MolecularDynamics dynamics = make_dynamics(settings_, stored.gauge);
    if (stored.label.algorithm == label_.algorithm &&
        stored.states.size() == dynamics.terms().size()) {
      for (std::size_t i = 0; i < stored.states.size(); ++i)
        dynamics.terms()[i].action->restore(stored.states[i]);
    } else {
      note(concat("the checkpoint has ", first_difference(stored.label.algorithm, label_.algorithm),
                  "; any rational approximations are fitted anew"));
    }
    return {stored.gauge, std::move(dynamics), stored.seed, stored.history};
  }

  void add_averages(RunResult& result) const {
    std::vector<double> plaquettes;
    std::vector<double> weights;
    std::vector<double> accepted;
    for (const Trajectory& trajectory : result.history) {
      if (trajectory.number <= settings_.warmup) continue;
      plaquettes.push_back(trajectory.plaquette);
      weights.push_back(std::exp(-trajectory.dh));
      accepted.push_back(trajectory.accepted ? 1 : 0);
    }
    result.plaquette = estimate_mean(plaquettes);
    result.exp_minus_dh = estimate_mean(weights);
    result.acceptance = estimate_mean(accepted).mean;
  }

  const RunSettings& settings_;
  const Communicator& ranks_;
  const RunOptions& options_;
  ChainLabel label_;
};

}  // namespace

RunResult run_hmc(const RunSettings& settings, const Communicator& communicator,
                  const RunOptions& options) {
  require(settings.trajectories >= 0 && settings.warmup >= 0,
          "the numbers of trajectories must not be negative");
  require(settings.checkpoint_every > 0 && settings.save_every > 0,
          "the intervals of checkpoints and configurations must be positive");
  check_gauge_format(settings.save_format, settings.colors);
  for (const FermionSettings& fermion : settings.fermions) check_fermion(fermion, settings.colors);
  return Run(settings, communicator, options).complete();
}

}  // namespace latko
