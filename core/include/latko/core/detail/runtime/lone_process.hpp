#pragma once

namespace latko::detail {

/// Call it before MPI starts. If no launcher has started this process, it sets variables of the
/// environment by which Open MPI starts faster.
void prepare_lone_process();

}  // namespace latko::detail
