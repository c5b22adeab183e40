// A checkpoint is an HDF5 gauge file with attachments; docs/files.md has the layout.
#pragma once

#include <filesystem>

#include <latko/hmc/markov_chain.hpp>
#include <latko/io/gauge_metadata.hpp>

namespace latko {

/// The parameters of a chain, as lines of "name = value".
struct ChainLabel {
  std::string physics;    ///< these must stay, for it to be the same chain
  std::string algorithm;  ///< the terms' states hold as long as these stay
};

/// The trajectories from `first` on, up to the next stage, were made with one algorithm.
struct Stage {
  int first;
  std::string algorithm;  ///< as in ChainLabel
};

/// The outer steps that an algorithm's label states, or 0.
int steps_of(const std::string& algorithm);

struct Checkpoint {
  GaugeField gauge;
  ChainLabel label;
  std::uint64_t key;
  std::vector<Trajectory> history;
  std::vector<std::vector<double>> states;  ///< of each term
  std::vector<Stage> stages = {};
  GaugeMetadata metadata = {};
};

/// A failure or a kill at any moment leaves the older file whole. Collective.
void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint);

/// On any process grid. Throws an InputError for a file that is damaged, or is not a checkpoint.
/// Version 1 does not record the warm-up. It is taken to be as near to `warmup` trajectories as the
/// outcomes of the Metropolis test allow.
Checkpoint read_checkpoint(const std::filesystem::path& path, const Communicator& communicator,
                           const GeometryOptions& options = {}, int warmup = 0);

}  // namespace latko
