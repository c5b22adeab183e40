#include <latko/core/runtime.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <iostream>

#include <latko/core/detail/device/kokkos_compat.hpp>
#include <latko/core/error.hpp>
#include <latko/core/profiler.hpp>
#include <latko/core/tuning.hpp>

#include "cores.hpp"
#include "device/device_api.hpp"
#include "device/tuner.hpp"

namespace latko {
namespace {

using detail::check_mpi;

/// The Kokkos that latko started. It ends with its last holder.
struct OwnKokkos {
  OwnKokkos() = default;
  OwnKokkos(const OwnKokkos&) = delete;
  OwnKokkos& operator=(const OwnKokkos&) = delete;
  ~OwnKokkos() {
    if (Kokkos::is_initialized()) Kokkos::finalize();
  }
};

using KokkosHolder = std::shared_ptr<OwnKokkos>;
std::weak_ptr<OwnKokkos> own_kokkos;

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

/// What the Runtimes that are alive share, with all that was made from them.
struct Services {
  bool owns_mpi = false;
  bool saves_tuning = false;  // one rank does for all
  KokkosHolder kokkos = own_kokkos.lock();

  Services() = default;
  Services(const Services&) = delete;
  Services& operator=(const Services&) = delete;
  ~Services() {
    if (saves_tuning) detail::tuner::save();
    detail::tuner::forget();
    kokkos.reset();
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
  const detail::Cores cores = detail::usable_cores(node);
  return std::max(1, std::min(cores.of_rank, cores.of_node / node.size()));
}

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

/// The profile that LATKO_PROFILE asks for.
class AutomaticProfile {
 public:
  AutomaticProfile(const Communicator& world, ProfilerOptions options)
      : profiler_(world, std::move(options)), is_first_(world.rank() == 0) {}
  AutomaticProfile(const AutomaticProfile&) = delete;
  AutomaticProfile& operator=(const AutomaticProfile&) = delete;

  ~AutomaticProfile() {
    // A rank that is failing cannot count on the others.
    if (std::uncaught_exceptions() > 0) return;
    try {
      int finalized = 0;
      MPI_Finalized(&finalized);
      detail::require(finalized == 0 && Kokkos::is_initialized(),
                      "the Runtime must end before MPI and Kokkos do");
      const ProfileResult result = profiler_.finish();
      if (is_first_) std::cerr << summary_of(result);
    } catch (const std::exception& error) {
      if (is_first_) std::cerr << "latko: there is no profile: " << error.what() << '\n';
    }
  }

 private:
  Profiler profiler_;
  bool is_first_;
};

std::shared_ptr<void> start_profile(const Communicator& world) {
  ProfilerOptions options;
  world.agree([&] { options = ProfilerOptions::from_environment(); });
  // A launcher may hand a variable to the first node only.
  const bool is_asked_for = world.any(world.rank() == 0 && !options.folder.empty());
  if (!is_asked_for || world.any(Profiler::is_running())) return nullptr;
  options.title = program_invocation_short_name;
  return std::make_shared<AutomaticProfile>(world, options);
}

}  // namespace

Runtime::Runtime(int& argc, char**& argv)
    : world_(start(MPI_COMM_WORLD, &argc, &argv)), profile_(start_profile(world_)) {}

Runtime::Runtime(MPI_Comm communicator)
    : world_(start(communicator, nullptr, nullptr)), profile_(start_profile(world_)) {}

Communicator Runtime::start(MPI_Comm communicator, int* argc, char*** argv) {
  detail::require(communicator != MPI_COMM_NULL, "latko cannot run on MPI_COMM_NULL");
  const auto services = shared_services();
  start_mpi(*services, argc, argv);

  MPI_Comm handle = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup(communicator, &handle), "MPI_Comm_dup");
  Communicator world(handle, services);
  const Communicator node = world.node();
  const int cores = share_of_cores(node);

  services->saves_tuning = services->saves_tuning || world.rank() == 0;

  world.agree([&] {
    tuning();  // refuses a bad LATKO_TUNE before any work
    if (Kokkos::is_initialized()) return;
    if (detail::has_kokkos_ended())
      throw Error("Kokkos has ended and cannot start again: end it after latko's last use");
    // The user's own settings win.
    const bool user_sets_threads =
        is_set("OMP_NUM_THREADS") || is_set("KOKKOS_NUM_THREADS") || detail::openmp_binds_threads();
    const int gpus = detail::device::count();
    const bool choose_gpu = gpus > 0 && !is_set("KOKKOS_DEVICE_ID");
    detail::initialize_kokkos(kOnGpu || user_sets_threads ? -1 : cores,
                              choose_gpu ? node.rank() % gpus : -1);
    own_kokkos = services->kokkos = std::make_shared<OwnKokkos>();
    if (!services->owns_mpi) hold_until_mpi_ends(services->kokkos);
  });
  return world;
}

}  // namespace latko
