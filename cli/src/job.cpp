#include "job.hpp"

#include <iostream>
#include <utility>

#include <latko/core/detail/runtime/lone_process.hpp>

#include "performance/child_process.hpp"

namespace latko::cli {

Job::Job() { remember_environment(); }

Job::~Job() {
  if (has_mpi_) MPI_Finalize();
}

void Job::start_mpi() {
  if (std::exchange(has_mpi_, true)) return;
  detail::prepare_lone_process();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
}

int Job::fail(ExitStatus status, const std::string& message) {
  start_mpi();
  constexpr double kSecondsToWait = 20;
  const bool all_failed = detail::do_all_arrive(MPI_COMM_WORLD, kSecondsToWait);
  if (is_first() || !all_failed) std::cerr << "latko: " + message + "\n";
  if (!all_failed) MPI_Abort(MPI_COMM_WORLD, status);
  return status;
}

}  // namespace latko::cli
