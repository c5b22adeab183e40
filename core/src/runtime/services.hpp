// What a Runtime starts besides MPI. The rooms `device` and `profiler` define these.
#pragma once

#include <memory>

#include <latko/core/communicator.hpp>

namespace latko::detail {

/// Starts Kokkos unless it runs, and holds it and the tuner's choices for as long as the result
/// lives. Collective.
std::shared_ptr<void> start_device(const Communicator& world, bool owns_mpi);

/// Runs the profile that LATKO_PROFILE asks for, if any, while the result lives. Collective.
std::shared_ptr<void> start_profile(const Communicator& world);

}  // namespace latko::detail
