#include <algorithm>
#include <cstdlib>

#include <latko/core/detail/device/kokkos_compat.hpp>
#include <latko/core/detail/report/text.hpp>
#include <latko/core/device/calling_thread.hpp>
#include <latko/core/error.hpp>
#include <latko/core/tuning.hpp>

#include "device/device_api.hpp"
#include "device/tuner.hpp"
#include "placement.hpp"
#include "runtime/services.hpp"

namespace latko::detail {
namespace {

/// The Kokkos that latko started. It ends with its last holder.
using KokkosHolder = std::shared_ptr<void>;
std::weak_ptr<void> own_kokkos;

void end_kokkos(void* /*nothing*/) {
  if (!Kokkos::is_initialized()) return;
  const CallingThread any;
  Kokkos::finalize();
}

/// Kokkos cannot start twice, so it stays for later Runtimes for as long as MPI does. MPI_Finalize
/// begins by deleting the attributes of MPI_COMM_SELF.
void hold_until_mpi_ends(const KokkosHolder& kokkos) {
  const auto release = [](MPI_Comm /*self*/, int /*key*/, void* holder, void* /*extra*/) {
    delete static_cast<KokkosHolder*>(holder);
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &key, nullptr),
            "MPI_Comm_create_keyval");
  check_mpi(MPI_Comm_set_attr(MPI_COMM_SELF, key, new KokkosHolder(kokkos)), "MPI_Comm_set_attr");
  MPI_Comm_free_keyval(&key);
}

/// What the Runtimes that are alive share.
struct Device {
  bool saves_tuning = false;  // one rank does for all
  KokkosHolder kokkos = own_kokkos.lock();

  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() {
    if (saves_tuning) tuner::save();
    tuner::forget();
  }
};

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

/// Negative where the choice is made already, or left to Kokkos. Collective.
int gpu_for_rank(const Communicator& world, const Communicator& node) {
  int job_ranks = 0;
  int job_rank = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &job_ranks);
  MPI_Comm_rank(MPI_COMM_WORLD, &job_rank);
  RankOnNode own{
      0, 0, 0,
      world.size() == job_ranks ? node.rank() : job_rank_on_node(environment_variable, job_rank)};
  world.agree([&] {
    if (Kokkos::is_initialized()) return;
    own.gpus = device::count();
    own.is_in_use = device::is_in_use() ? 1 : 0;
    own.current = device::current();
  });
  const std::vector<RankOnNode> ranks = gather_from(node, own);
  return own.gpus == 0 || is_set("KOKKOS_DEVICE_ID") ? -1 : choose_gpu(ranks, node.rank());
}

}  // namespace

std::shared_ptr<void> start_device(const Communicator& world, bool owns_mpi) {
  static std::weak_ptr<Device> current;
  auto shared = current.lock();
  if (!shared) current = shared = std::make_shared<Device>();
  shared->saves_tuning = shared->saves_tuning || world.rank() == 0;

  const Communicator node = world.node();
  const Cores cores = usable_cores(node);
  const int own_cores = std::max(1, std::min(cores.of_rank, cores.of_node / node.size()));
  const int gpu = gpu_for_rank(world, node);
  world.agree([&] {
    tuning();  // refuses a bad LATKO_TUNE before any work
    if (Kokkos::is_initialized()) return;
    if (has_kokkos_ended())
      throw Error("Kokkos has ended and cannot start again: end it after latko's last use");
    // The user's own settings win.
    const bool user_sets_threads =
        is_set("OMP_NUM_THREADS") || is_set("KOKKOS_NUM_THREADS") || openmp_binds_threads();
    initialize_kokkos(kOnGpu || user_sets_threads ? -1 : own_cores, gpu);
    own_kokkos = shared->kokkos = KokkosHolder(nullptr, end_kokkos);
    if (!owns_mpi) hold_until_mpi_ends(shared->kokkos);
  });
  remember_home_thread();
  return shared;
}

}  // namespace latko::detail
