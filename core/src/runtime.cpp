#include <latko/core/runtime.hpp>

#include <sched.h>

#include <algorithm>
#include <cstdlib>

#include <latko/core/detail/kokkos_compat.hpp>
#include <latko/core/error.hpp>

#include "device_api.hpp"

namespace latko {
namespace {

using detail::check_mpi;

/// Ends those of MPI and Kokkos that latko started.
struct Services {
  bool owns_mpi = false;
  bool owns_kokkos = false;

  Services() = default;
  Services(const Services&) = delete;
  Services& operator=(const Services&) = delete;
  ~Services() {
    if (owns_kokkos && Kokkos::is_initialized()) Kokkos::finalize();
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

/// This rank's share of the cores that the ranks of its node may run on.
int share_of_cores(const Communicator& node) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(0, sizeof cores, &cores);
  const int own = CPU_COUNT(&cores);
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, node.handle()),
            "MPI_Allreduce");
  return std::max(1, std::min(own, CPU_COUNT(&cores) / node.size()));
}

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

}  // namespace

Runtime::Runtime(int& argc, char**& argv) : world_(start(MPI_COMM_WORLD, &argc, &argv)) {}

Runtime::Runtime(MPI_Comm communicator) : world_(start(communicator, nullptr, nullptr)) {}

Communicator Runtime::start(MPI_Comm communicator, int* argc, char*** argv) {
  detail::require(communicator != MPI_COMM_NULL, "latko cannot run on MPI_COMM_NULL");
  const auto services = shared_services();
  start_mpi(*services, argc, argv);

  MPI_Comm handle = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup(communicator, &handle), "MPI_Comm_dup");
  Communicator world(handle, services);
  const Communicator node = world.node();
  const int cores = share_of_cores(node);

  world.agree([&] {
    if (Kokkos::is_initialized()) return;
    static bool started_before = false;
    if (started_before) {
      throw Error("Kokkos has ended and cannot start again: keep one Runtime alive");
    }
    // The user's own settings win. With OMP_PLACES or OMP_PROC_BIND, OpenMP has already narrowed
    // this thread's affinity, which then says nothing about the rank's.
    const bool user_sets_threads = is_set("OMP_NUM_THREADS") || is_set("KOKKOS_NUM_THREADS") ||
                                   is_set("OMP_PLACES") || is_set("OMP_PROC_BIND");
    const int gpus = detail::device::count();
    const bool choose_gpu = gpus > 0 && !is_set("KOKKOS_DEVICE_ID");
    detail::initialize_kokkos(kOnGpu || user_sets_threads ? -1 : cores,
                              choose_gpu ? node.rank() % gpus : -1);
    started_before = services->owns_kokkos = true;
  });
  return world;
}

}  // namespace latko
