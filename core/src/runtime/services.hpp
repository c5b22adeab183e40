// The steps by which a Runtime starts. The rooms `device` and `profiler` define the last two.
#pragma once

#include <memory>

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

/// Starts Kokkos unless it runs. The result keeps it and the tuner's choices alive. Collective.
std::shared_ptr<void> start_device(const Communicator& world, bool owns_mpi);

/// Runs the profile that LATKO_PROFILE asks for, if any, while the result lives. Collective.
std::shared_ptr<void> start_profile(const Communicator& world);

}  // namespace latko::detail
