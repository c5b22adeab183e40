#include <latko/core/runtime.hpp>

#include <sched.h>

#include <cstdlib>

#include <latko/core/error.hpp>

#include "services.hpp"

namespace latko {
namespace {

using detail::check_mpi;

/// What the Runtimes that are alive share, with all that was made from them.
struct Services {
  bool owns_mpi = false;
  std::shared_ptr<void> device;

  Services() = default;
  Services(const Services&) = delete;
  Services& operator=(const Services&) = delete;
  ~Services() {
    device.reset();
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (owns_mpi && finalized == 0) MPI_Finalize();
  }
};

std::shared_ptr<Services> shared_services() {
  static std::weak_ptr<Services> current;
  auto services = current.lock();
  if (!services) current = services = std::make_shared<Services>();
  return services;
}

void start_mpi(Services& services, int* argc, char*** argv) {
  int state = 0;
  MPI_Finalized(&state);
  if (state != 0) throw Error("MPI has ended and cannot start again: keep one Runtime alive");
  MPI_Initialized(&state);
  if (state != 0) return;
  detail::require(argc != nullptr, "call MPI_Init before handing a communicator to latko");
  check_mpi(MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &state), "MPI_Init_thread");
  services.owns_mpi = true;
}

}  // namespace

detail::Cores detail::usable_cores(const Communicator& node) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(0, sizeof cores, &cores);
  const int own = CPU_COUNT(&cores);
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, node.handle()),
            "MPI_Allreduce");
  return {own, CPU_COUNT(&cores)};
}

bool detail::openmp_binds_threads() {
  return std::getenv("OMP_PLACES") != nullptr || std::getenv("OMP_PROC_BIND") != nullptr;
}

Runtime::Runtime(int& argc, char**& argv)
    : world_(start(MPI_COMM_WORLD, &argc, &argv)), profile_(detail::start_profile(world_)) {}

Runtime::Runtime(MPI_Comm communicator)
    : world_(start(communicator, nullptr, nullptr)), profile_(detail::start_profile(world_)) {}

Communicator Runtime::start(MPI_Comm communicator, int* argc, char*** argv) {
  detail::require(communicator != MPI_COMM_NULL, "latko cannot run on MPI_COMM_NULL");
  const auto services = shared_services();
  start_mpi(*services, argc, argv);

  MPI_Comm handle = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup(communicator, &handle), "MPI_Comm_dup");
  Communicator world(handle, services);
  services->device = detail::start_device(world, services->owns_mpi);
  return world;
}

}  // namespace latko
