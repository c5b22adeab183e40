#pragma once

#include <string>

namespace latko {

enum class Support { no, yes, unknown };

struct SystemInfo {
  std::string kokkos_version;
  std::string mpi_version;
  std::string cpu;
  std::string device;  ///< the GPU, or the CPU where kernels run on it
  int threads;         ///< of this rank, on the host
};

// Both need a Runtime to be alive.

SystemInfo system_info();

/// Whether MPI takes pointers to GPU memory, by its own account. `no` in a CPU build.
Support gpu_aware_mpi();

}  // namespace latko
