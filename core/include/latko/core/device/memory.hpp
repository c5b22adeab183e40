#pragma once

#include <latko/core/communicator.hpp>

namespace latko {

/// The bytes of device memory that every rank can still allocate, if the ranks that share a device
/// or a node take equal parts. LATKO_MEMORY_LIMIT_MB, if set, caps what one rank's fields may take
/// in all. Collective.
double available_memory(const Communicator& communicator);

}  // namespace latko
