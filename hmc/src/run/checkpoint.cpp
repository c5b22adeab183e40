#include <latko/hmc/checkpoint.hpp>

#include <algorithm>
#include <charconv>

#include <latko/core/profiler.hpp>
#include <latko/io/read_gauge.hpp>

namespace latko {
namespace {

using detail::formatted;
using detail::require;

constexpr const char* kFormatVersion = "2";

std::string state_name(std::size_t term) { return formatted("term_state_{}", term); }
std::string stage_name(std::size_t stage) { return formatted("stage_algorithm_{}", stage); }

/// A rejected trajectory was not of the warm-up, and one that was accepted against the test was.
void migrate_from_version_1(Checkpoint& checkpoint, int warmup) {
  int least = 0;
  for (const Trajectory& trajectory : checkpoint.history) {
    if (!trajectory.accepted) warmup = std::min(warmup, trajectory.number - 1);
    if (trajectory.accepted && !passes_metropolis(checkpoint.key, trajectory))
      least = trajectory.number;
  }
  const int steps = steps_of(checkpoint.label.algorithm);
  for (Trajectory& trajectory : checkpoint.history) {
    trajectory.is_warm_up = trajectory.number <= std::max(least, warmup);
    trajectory.steps = steps;
  }
  checkpoint.stages = {{1, checkpoint.label.algorithm}};
}

}  // namespace

int steps_of(const std::string& algorithm) {
  constexpr std::string_view kStart = "\nmd.steps = ";
  const std::size_t at = algorithm.find(kStart);
  int steps = 0;
  if (at != std::string::npos)
    std::from_chars(algorithm.data() + at + kStart.size(), algorithm.data() + algorithm.size(),
                    steps);
  return steps;
}

void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint) {
  const Region region("checkpoint", RegionKind::files);
  GaugeAttachments parts{{{kCheckpointVersionName, kFormatVersion},
                          {"physics", checkpoint.label.physics},
                          {"algorithm", checkpoint.label.algorithm},
                          {"seed", formatted("{}", checkpoint.key)}},
                         {}};
  const auto add_list = [&](const char* name, const auto& entries, auto member) {
    std::vector<double>& list = parts.lists[name];
    list.reserve(entries.size());
    for (const auto& entry : entries) list.push_back(static_cast<double>(entry.*member));
  };
  add_list("dh", checkpoint.history, &Trajectory::dh);
  add_list("plaquette", checkpoint.history, &Trajectory::plaquette);
  add_list("accepted", checkpoint.history, &Trajectory::accepted);
  add_list("warmup", checkpoint.history, &Trajectory::is_warm_up);
  add_list("steps", checkpoint.history, &Trajectory::steps);
  add_list("stage_first", checkpoint.stages, &Stage::first);
  for (std::size_t i = 0; i < checkpoint.stages.size(); ++i)
    parts.texts[stage_name(i)] = checkpoint.stages[i].algorithm;
  for (std::size_t i = 0; i < checkpoint.states.size(); ++i)
    parts.lists[state_name(i)] = checkpoint.states[i];
  write_gauge_hdf5(path, checkpoint.gauge, parts, checkpoint.metadata);
}

Checkpoint read_checkpoint(const std::filesystem::path& path, const Communicator& communicator,
                           const GeometryOptions& options, int warmup) {
  GaugeFile file = read_usable_gauge(path, communicator, options);
  auto& texts = file.attachments.texts;
  auto& lists = file.attachments.lists;
  const std::string name = formatted("'{}' ", path.string());
  require(texts.count(kCheckpointVersionName) > 0, "{}holds a gauge field, but is not a checkpoint",
          name);
  const std::string version = texts[kCheckpointVersionName];
  require(
      version == "1" || version == kFormatVersion,
      "{}is a checkpoint of format version {}, and this latko reads up to {}; use a newer latko",
      name, version, kFormatVersion);

  Checkpoint checkpoint{file.gauge,   {texts["physics"], texts["algorithm"]}, 0, {}, {}, {},
                        file.metadata};
  const std::string& seed = texts["seed"];
  require(std::from_chars(seed.data(), seed.data() + seed.size(), checkpoint.key).ec == std::errc{},
          "{}is damaged: it has no seed", name);
  checkpoint.history.resize(lists["dh"].size());
  const auto take_list = [&](const char* list, auto member) {
    const std::vector<double>& values = lists[list];
    require(values.size() == checkpoint.history.size(), "{}is damaged: its history is incomplete",
            name);
    for (std::size_t i = 0; i < values.size(); ++i) {
      auto& target = checkpoint.history[i].*member;
      target = static_cast<std::decay_t<decltype(target)>>(values[i]);
    }
  };
  take_list("dh", &Trajectory::dh);
  take_list("plaquette", &Trajectory::plaquette);
  take_list("accepted", &Trajectory::accepted);
  int number = 0;
  for (Trajectory& trajectory : checkpoint.history) trajectory.number = ++number;
  for (std::size_t i = 0; lists.count(state_name(i)) > 0; ++i)
    checkpoint.states.push_back(lists[state_name(i)]);
  if (version == "1") {
    migrate_from_version_1(checkpoint, warmup);
    return checkpoint;
  }
  take_list("warmup", &Trajectory::is_warm_up);
  take_list("steps", &Trajectory::steps);
  for (const double first : lists["stage_first"]) {
    require(first >= 1 && first <= number + 1, "{}is damaged: a stage lies outside its history",
            name);
    checkpoint.stages.push_back(
        {static_cast<int>(first), texts[stage_name(checkpoint.stages.size())]});
  }
  return checkpoint;
}

}  // namespace latko
