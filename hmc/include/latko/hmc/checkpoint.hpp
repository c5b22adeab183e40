// A checkpoint is an HDF5 gauge file with attachments; docs/files.md has the layout.
#pragma once

#include <filesystem>

#include <latko/hmc/markov_chain.hpp>

namespace latko {

/// The parameters of a chain, as lines of "name = value".
struct ChainLabel {
  std::string physics;    ///< these must stay, for it to be the same chain
  std::string algorithm;  ///< the terms' states hold as long as these stay
};

struct Checkpoint {
  GaugeField gauge;
  ChainLabel label;
  std::uint64_t seed;
  std::vector<Trajectory> history;
  std::vector<std::vector<double>> states;  ///< of each term
};

/// The chain as it stands. It shares the chain's gauge field.
Checkpoint checkpoint_of(const MarkovChain& chain, const ChainLabel& label);

/// A failure or a kill at any moment leaves the older file whole. Collective.
void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint);

/// On any process grid. Throws an InputError for a file that is damaged, or is not a checkpoint.
Checkpoint read_checkpoint(const std::filesystem::path& path, const Communicator& communicator,
                           const GeometryOptions& options = {});

}  // namespace latko
