#pragma once

#include <latko/core/communicator.hpp>

namespace latko {

/// How data in device memory reach another rank.
enum class HaloPath {
  automatic,  ///< as LATKO_HALO_PATH says, else `device` if MPI is GPU-aware, else `staged`
  device,     ///< hand device pointers to MPI
  staged,     ///< copy through pinned host memory
};

constexpr const char* name_of(HaloPath path) {
  if (path == HaloPath::automatic) return "auto";
  return path == HaloPath::device ? "device" : "staged";
}

namespace detail {

/// `device` or `staged`. Collective.
HaloPath resolve_path(HaloPath wanted, const Communicator& communicator);

}  // namespace detail
}  // namespace latko
