// The same choice as in execution_space.hpp, for programs that do not include Kokkos.
#pragma once

namespace latko {

/// Puts all of latko's later kernels and copies on the application's cudaStream_t or hipStream_t,
/// which must live until the next such call. Null stands for reset_execution_space().
void set_stream(void* stream);

/// Waits for latko's work, and returns it to Kokkos's default instance.
void reset_execution_space();

}  // namespace latko
