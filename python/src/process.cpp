#include "process.hpp"

#include <Python.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <set>
#include <string>

#include <latko/core/detail/runtime/lone_process.hpp>
#include <latko/core/error.hpp>
#include <latko/core/runtime.hpp>

#include "held.hpp"

namespace latko::python {
namespace {

using detail::check_mpi;
using detail::require;

struct Ranks {
  Runtime runtime;
  std::optional<BlockGrid> grid = std::nullopt;
};

struct Process {
  std::atomic<bool> has_started = false;
  std::atomic<bool> is_child = false;
  bool owns_mpi = false;
  bool allows_threads = false;
  bool has_other_ranks = false;
  int ranks_key = MPI_KEYVAL_INVALID;  // of the attribute in which a communicator holds its Ranks
} process;

bool has_mpi_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

/// It runs after the interpreter's end, and before mpi4py ends an MPI that it has started.
void end_process() {
  if (process.is_child) return;
  const std::scoped_lock lock(turn());
  destroy_all();
  if (process.owns_mpi && !has_mpi_ended()) MPI_Finalize();
}

std::set<std::string> variable_names() {
  std::set<std::string> names;
  for (char** variable = environ; *variable != nullptr; ++variable)
    names.emplace(*variable, std::strcspn(*variable, "="));
  return names;
}

void start_mpi() {
  const auto before = variable_names();
  detail::prepare_lone_process();
  int provided = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided), "MPI_Init_thread");
  process.owns_mpi = true;
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks > 1) return;
  // A lone Open MPI leaves variables behind, with which a child's mpirun would fail.
  for (const std::string& name : variable_names()) {
    if (before.count(name) == 0) unsetenv(name.c_str());
  }
}

void start_process(bool comes_from_mpi4py) {
  if (process.has_started) return;
  int runs = 0;
  MPI_Initialized(&runs);
  require(runs != 0 || !comes_from_mpi4py,
          "mpi4py has not started the MPI that latko is built with; build both with the same one");
  if (runs == 0) start_mpi();
  int level = 0;
  MPI_Query_thread(&level);
  process.allows_threads = level >= MPI_THREAD_SERIALIZED;
  const auto release = [](MPI_Comm /*freed*/, int /*key*/, void* ranks, void* /*extra*/) {
    delete static_cast<Held<Ranks>*>(ranks);
    return MPI_SUCCESS;
  };
  check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &process.ranks_key, nullptr),
            "MPI_Comm_create_keyval");
  pthread_atfork(nullptr, nullptr, [] { process.is_child = true; });
  if (Py_AtExit(end_process) != 0) throw Error("Python has no room for latko's exit handler");
  process.has_started = true;
}

Ranks& ranks_on(const OptionalComm& comm) {
  start_process(comm.has_value());
  MPI_Comm handle = comm ? MPI_Comm_f2c(comm->handle) : MPI_COMM_WORLD;
  require(handle != MPI_COMM_NULL, "latko cannot run on MPI.COMM_NULL, or a freed communicator");
  Held<Ranks>* ranks = nullptr;
  int found = 0;
  check_mpi(MPI_Comm_get_attr(handle, process.ranks_key, static_cast<void*>(&ranks), &found),
            "MPI_Comm_get_attr");
  if (found != 0) return **ranks;
  int is_inter = 0;
  MPI_Comm_test_inter(handle, &is_inter);
  require(is_inter == 0, "latko cannot run on an intercommunicator");
  ranks = new Held<Ranks>({Runtime(handle)});
  check_mpi(MPI_Comm_set_attr(handle, process.ranks_key, ranks), "MPI_Comm_set_attr");
  process.has_other_ranks = process.has_other_ranks || (*ranks)->runtime.world().size() > 1;
  return **ranks;
}

}  // namespace

const Communicator& ranks_of(const OptionalComm& comm) { return ranks_on(comm).runtime.world(); }

const BlockGrid& grid_of(const OptionalComm& comm) {
  Ranks& ranks = ranks_on(comm);
  return ranks.grid ? *ranks.grid : ranks.grid.emplace(ranks.runtime.world());
}

bool has_started() { return process.has_started; }
bool is_forked_child() { return process.is_child; }

bool may_this_thread_call() {
  if (!process.has_started || process.allows_threads || has_mpi_ended()) return true;
  int is_main = 0;
  MPI_Is_thread_main(&is_main);
  return is_main != 0;
}

void require_usable() {
  if (process.is_child) {
    throw Error(
        "MPI, OpenMP and GPUs do not survive a fork; give multiprocessing the start method "
        "'spawn'");
  }
  if (has_mpi_ended()) throw Error("MPI has ended; call MPI.Finalize() after latko's last use");
  if (!may_this_thread_call()) {
    throw Error(
        "MPI was started for one thread alone; call latko from that one, or set "
        "mpi4py.rc.thread_level to 'serialized'");
  }
}

void abort_if_alone() {
  constexpr double kSecondsToWait = 10;
  if (!process.has_other_ranks || process.is_child || has_mpi_ended()) return;
  if (!detail::do_all_arrive(MPI_COMM_WORLD, kSecondsToWait)) MPI_Abort(MPI_COMM_WORLD, 1);
}

}  // namespace latko::python
