#include <latko/hmc/checkpoint.hpp>

#include <charconv>

#include <latko/core/profiler.hpp>
#include <latko/io/read_gauge.hpp>

namespace latko {
namespace {

using detail::concat;
using detail::require;

constexpr const char* kVersionName = "latko_checkpoint_version";
constexpr const char* kFormatVersion = "1";

std::string state_name(std::size_t term) { return concat("term_state_", term); }

}  // namespace

Checkpoint checkpoint_of(const MarkovChain& chain, const ChainLabel& label) {
  Checkpoint checkpoint{chain.gauge(), label, chain.seed(), chain.history(), {}};
  for (const Term& term : chain.terms()) checkpoint.states.push_back(term.action->state());
  return checkpoint;
}

void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint) {
  const Region region("checkpoint", RegionKind::files);
  GaugeAttachments parts{{{kVersionName, kFormatVersion},
                          {"physics", checkpoint.label.physics},
                          {"algorithm", checkpoint.label.algorithm},
                          {"seed", concat(checkpoint.seed)}},
                         {{"dh", {}}, {"plaquette", {}}, {"accepted", {}}}};
  for (const Trajectory& trajectory : checkpoint.history) {
    parts.lists["dh"].push_back(trajectory.dh);
    parts.lists["plaquette"].push_back(trajectory.plaquette);
    parts.lists["accepted"].push_back(trajectory.accepted ? 1 : 0);
  }
  for (std::size_t i = 0; i < checkpoint.states.size(); ++i)
    parts.lists[state_name(i)] = checkpoint.states[i];
  write_gauge_hdf5(path, checkpoint.gauge, parts);
}

Checkpoint read_checkpoint(const std::filesystem::path& path, const Communicator& communicator,
                           const GeometryOptions& options) {
  GaugeFile file = read_gauge_file(path, communicator, options);
  auto& texts = file.attachments.texts;
  auto& lists = file.attachments.lists;
  const std::string name = concat("'", path.string(), "' ");
  require(texts.count(kVersionName) > 0, name, "holds a gauge field, but is not a checkpoint");
  require(texts[kVersionName] == kFormatVersion, name, "is a checkpoint of format version ",
          texts[kVersionName], ", and this latko reads up to ", kFormatVersion,
          "; use a newer latko");

  Checkpoint checkpoint{file.gauge, {texts["physics"], texts["algorithm"]}, 0, {}, {}};
  const std::string& seed = texts["seed"];
  const std::vector<double>& dh = lists["dh"];
  require(
      std::from_chars(seed.data(), seed.data() + seed.size(), checkpoint.seed).ec == std::errc{} &&
          lists["plaquette"].size() == dh.size() && lists["accepted"].size() == dh.size(),
      name, "is damaged: its seed or its history is incomplete");
  for (std::size_t i = 0; i < dh.size(); ++i)
    checkpoint.history.push_back(
        {static_cast<int>(i) + 1, dh[i], lists["plaquette"][i], lists["accepted"][i] != 0});
  for (std::size_t i = 0; lists.count(state_name(i)) > 0; ++i)
    checkpoint.states.push_back(lists[state_name(i)]);
  return checkpoint;
}

}  // namespace latko
