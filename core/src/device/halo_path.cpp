#include <latko/core/device/halo_path.hpp>

#include <utility>

#include <latko/core/detail/device/ipc_path.hpp>
#include <latko/core/detail/device/kokkos_compat.hpp>
#include <latko/core/detail/device/tile.hpp>
#include <latko/core/detail/report/text.hpp>
#include <latko/core/device/system_info.hpp>
#include <latko/core/error.hpp>

namespace latko {
namespace detail {
namespace {

std::function<void(const std::string&)> note_listener;

HaloPath path_from_environment() {
  const std::string name = lower_case(environment_variable("LATKO_HALO_PATH"));
  for (const HaloPath path : {HaloPath::device, HaloPath::staged, HaloPath::ipc}) {
    if (name == name_of(path)) return path;
  }
  require(name.empty() || name == "auto",
          "LATKO_HALO_PATH is '{}', but must be auto, ipc, device or staged", name);
  return HaloPath::automatic;
}

/// The first rank that has a text passes it on, unless its process has done so before. Collective.
void note_once(const Communicator& communicator, const std::string& text, bool& was_noted) {
  const double first =
      -communicator.max(text.empty() ? -communicator.size() : -communicator.rank());
  if (first == communicator.rank() && note_listener && !std::exchange(was_noted, true))
    note_listener(text);
}

/// Collective.
bool must_stage(const Communicator& communicator) {
  if (!kTiled || communicator.size() == 1) return false;
  // MPI cannot share memory from a stream's pool, and only the vendor's own calls give other
  // memory.
  const bool is_pooled = kKokkosPoolsMemory && !kUsesVendorApi;
  return communicator.any(is_pooled || gpu_aware_mpi() != Support::yes);
}

/// What a communicator keeps, as an attribute, once it has been asked for the ipc path.
struct Peers {
  IpcPath path;
  bool stages;
  bool has_any_link;
};

int peers_key() {
  static const int key = [] {
    const auto release = [](MPI_Comm /*ranks*/, int /*key*/, void* peers, void* /*extra*/) {
      delete static_cast<Peers*>(peers);
      return MPI_SUCCESS;
    };
    int made = MPI_KEYVAL_INVALID;
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &made, nullptr),
              "MPI_Comm_create_keyval");
    return made;
  }();
  return key;
}

Peers* known_peers(const Communicator& communicator) {
  void* peers = nullptr;
  int is_known = 0;
  check_mpi(
      MPI_Comm_get_attr(communicator.handle(), peers_key(), static_cast<void*>(&peers), &is_known),
      "MPI_Comm_get_attr");
  return is_known != 0 ? static_cast<Peers*>(peers) : nullptr;
}

/// Collective.
const Peers& connect_peers(const Communicator& communicator) {
  if (const Peers* known = known_peers(communicator)) return *known;
  IpcPath path(communicator, device_mailboxes());
  const bool needs_mpi = communicator.any(path.links() + 1 < communicator.size());
  const bool stages = needs_mpi && must_stage(communicator);
  const bool has_any_link = communicator.any(path.links() > 0);
  static bool was_noted = false;
  note_once(communicator,
            path.fault().empty()
                ? ""
                : formatted("some messages within a node take the {} path, as on rank {} {}",
                            stages ? "staged" : "device", communicator.rank(), path.fault()),
            was_noted);
  auto* const peers = new Peers{std::move(path), stages, has_any_link};
  check_mpi(MPI_Comm_set_attr(communicator.handle(), peers_key(), peers), "MPI_Comm_set_attr");
  return *peers;
}

}  // namespace

HaloPath resolve_path(HaloPath wanted, const Communicator& communicator) {
  communicator.agree([&] {
    if (wanted == HaloPath::automatic) wanted = path_from_environment();
  });
  if (wanted == HaloPath::ipc) connect_peers(communicator);
  if (wanted == HaloPath::device && kOnGpu && communicator.size() > 1) {
    // It may be wrong: Open MPI says no where only its UCX takes device pointers.
    static bool was_noted = false;
    note_once(
        communicator,
        gpu_aware_mpi() == Support::no
            ? "MPI says that it is not GPU-aware. If it now crashes, leave the halo path at auto"
            : "",
        was_noted);
  }
  if (wanted != HaloPath::automatic) return wanted;
  const bool can_have_peers = (kUsesVendorApi || kImitatesGpu) && communicator.size() > 1;
  if (can_have_peers && connect_peers(communicator).has_any_link) return HaloPath::ipc;
  return must_stage(communicator) ? HaloPath::staged : HaloPath::device;
}

Routes routes_of(HaloPath path, const Communicator& communicator) {
  if (path != HaloPath::ipc) return {nullptr, path == HaloPath::staged};
  Peers* peers = known_peers(communicator);
  if (peers == nullptr) throw Error("the ipc path was not resolved for this communicator");
  return {&peers->path, peers->stages};
}

}  // namespace detail

void on_halo_note(std::function<void(const std::string& note)> listener) {
  detail::note_listener = std::move(listener);
}

std::vector<HaloPath> halo_paths(const Communicator& communicator, HaloPath wanted) {
  const detail::Routes routes =
      detail::routes_of(detail::resolve_path(wanted, communicator), communicator);
  std::vector<HaloPath> paths(communicator.size(),
                              routes.stages ? HaloPath::staged : HaloPath::device);
  for (int rank = 0; routes.peers != nullptr && rank < communicator.size(); ++rank) {
    if (routes.peers->reaches(rank)) paths[rank] = HaloPath::ipc;
  }
  if (communicator.size() > 1) paths[communicator.rank()] = HaloPath::device;
  return paths;
}

}  // namespace latko
