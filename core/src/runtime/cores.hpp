#pragma once

#include <latko/core/communicator.hpp>

namespace latko::detail {

/// The cores that threads may run on.
struct Cores {
  int of_rank;
  int of_node;  ///< of any of its ranks
};

/// Collective.
Cores usable_cores(const Communicator& node);

/// With OMP_PLACES or OMP_PROC_BIND, OpenMP narrows the main thread's affinity, which then says
/// nothing about the rank's.
bool openmp_binds_threads();

}  // namespace latko::detail
