#pragma once

#include <functional>
#include <string>
#include <vector>

#include <latko/core/communicator.hpp>

namespace latko {

/// How data in device memory reach another rank.
enum class HaloPath {
  automatic,  ///< as LATKO_HALO_PATH says, else `ipc` where that works, else as MPI allows
  device,     ///< hand device pointers to MPI
  staged,     ///< copy through pinned host memory
  ipc,        ///< read the device memory of the node's other ranks, and leave the rest to MPI
};

constexpr const char* name_of(HaloPath path) {
  if (path == HaloPath::automatic) return "auto";
  if (path == HaloPath::ipc) return "ipc";
  return path == HaloPath::device ? "device" : "staged";
}

/// The path from this rank to each rank, itself included. Collective.
std::vector<HaloPath> halo_paths(const Communicator& communicator,
                                 HaloPath wanted = HaloPath::automatic);

/// The library prints nothing. One rank tells this function, once, that ranks of a node cannot read
/// each other's memory, or that MPI denies being GPU-aware where the `device` path was asked for.
void on_halo_note(std::function<void(const std::string& note)> listener);

namespace detail {

/// Any but `automatic`. Collective.
HaloPath resolve_path(HaloPath wanted, const Communicator& communicator);

class IpcPath;

/// What a resolved path means for one communicator.
struct Routes {
  IpcPath* peers = nullptr;  // lives as long as the communicator
  bool stages = false;       // of the messages that MPI carries
};

/// `path` is `device`, `staged`, or what resolve_path has returned for this communicator.
Routes routes_of(HaloPath path, const Communicator& communicator);

}  // namespace detail
}  // namespace latko
