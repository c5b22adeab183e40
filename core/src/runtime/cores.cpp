#include "cores.hpp"

#include <sched.h>

#include <cstdlib>

namespace latko::detail {

Cores usable_cores(const Communicator& node) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(0, sizeof cores, &cores);
  const int own = CPU_COUNT(&cores);
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, node.handle()),
            "MPI_Allreduce");
  return {own, CPU_COUNT(&cores)};
}

bool openmp_binds_threads() {
  return std::getenv("OMP_PLACES") != nullptr || std::getenv("OMP_PROC_BIND") != nullptr;
}

}  // namespace latko::detail
