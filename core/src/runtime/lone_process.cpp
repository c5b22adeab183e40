#include <latko/core/detail/runtime/lone_process.hpp>

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <random>
#include <string_view>

#include <latko/core/error.hpp>

namespace latko::detail {
namespace {

/// Whether mpirun or a batch system may have started this process as one of several.
bool may_have_other_ranks() {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    for (const char* prefix : {"PMI", "OMPI_COMM_WORLD_", "SLURM_", "ALPS_", "FLUX_", "JSM_"}) {
      if (std::string_view(*variable).rfind(prefix, 0) == 0) return true;
    }
  }
  return false;
}

/// Open MPI would take a third of a second to start a daemon and to search for networks, which a
/// single process never uses.
void spare_open_mpi_its_search() {
  constexpr int kKeepTheUsers = 0;
  setenv("OMPI_MCA_pml", "ob1", kKeepTheUsers);

  // Without a daemon, all of a user's processes would have the same session folder, and one that
  // ends would delete it under one that starts. Open MPI makes this one, and deletes it.
  std::error_code error;
  const std::filesystem::path temporary = std::filesystem::temp_directory_path(error);
  if (error || access(temporary.c_str(), W_OK) != 0) return;
  std::random_device dice;
  const std::filesystem::path own = temporary / formatted("latko-mpi-{}-{}", dice(), dice());
  setenv("OMPI_MCA_orte_top_session_dir", own.c_str(), kKeepTheUsers);
  setenv("OMPI_MCA_ess_singleton_isolated", "1", kKeepTheUsers);
}

}  // namespace

void prepare_lone_process() {
  if (!may_have_other_ranks()) spare_open_mpi_its_search();
}

}  // namespace latko::detail
