// Which GPU a rank takes, and whom it shares one with.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <latko/core/communicator.hpp>

namespace latko::detail {

/// What a rank knows before Kokkos starts.
struct RankOnNode {
  int gpus;       ///< that it can see
  int current;    ///< the GPU of its thread, which is 0 unless the application has set another
  int is_in_use;  ///< whether the process has worked on that one
  int job_rank;   ///< among all of the job's ranks on the node, also those outside the communicator
};

/// The GPU for `ranks[self]`, where these are the communicator's ranks on one node.
int choose_gpu(const std::vector<RankOnNode>& ranks, int self);

/// The number that the launcher gave this rank on its node, or else `fallback`.
int job_rank_on_node(const std::function<std::string(const char*)>& variable, int fallback);

/// How many of the node's ranks have the device of rank `self`.
int sharers_of(const std::vector<std::size_t>& identities, int self);

/// How many of the `wanted` bytes all ranks can allocate at the same time, to within 32 MiB, for a
/// device that cannot be asked. `allocate` returns null where it fails. Collective.
double room_by_trial(const Communicator& communicator, double wanted,
                     const std::function<std::shared_ptr<void>(std::size_t)>& allocate);

/// The value of each rank. Collective.
template <class T>
std::vector<T> gather_from(const Communicator& ranks, const T& own) {
  std::vector<T> all(ranks.size());
  check_mpi(
      MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, ranks.handle()),
      "MPI_Allgather");
  return all;
}

}  // namespace latko::detail
