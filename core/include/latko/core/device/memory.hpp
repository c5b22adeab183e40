#pragma once

#include <optional>

#include <latko/core/communicator.hpp>

namespace latko {

/// The bytes of device memory that every rank can still allocate, if the ranks that share a device
/// or a node take equal parts. LATKO_MEMORY_LIMIT_MB, if set, caps what one rank's fields may take
/// in all. Collective.
///
/// Kokkos alone cannot ask a GPU. Such a build tries to allocate `wanted` bytes, and returns no
/// more than that, as taking all would starve the GPU's other users. Without `wanted` it can only
/// guess, and returns the host's free memory.
double available_memory(const Communicator& communicator,
                        std::optional<double> wanted = std::nullopt);

}  // namespace latko
