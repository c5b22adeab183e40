#pragma once

#include <memory>

#include <latko/core/communicator.hpp>

namespace latko {

/// Makes MPI and Kokkos available. It adopts those that the application has started, and starts
/// the others. If it started both, they end when the Runtime and the last object made from it are
/// gone. If it started only Kokkos, that ends within MPI_Finalize, so Runtimes may come and go.
/// Several can be alive at once, but only one thread at a time may call latko.
///
/// When it starts Kokkos, it gives each rank of a node its own GPU, in turn, unless the application
/// has chosen one, and an equal share of the node's cores unless OMP_NUM_THREADS is set.
///
/// With LATKO_PROFILE=DIR, it runs a Profiler until it ends, which all ranks must then do together.
/// The files go to DIR, and the summary to standard error.
class Runtime {
 public:
  /// Works on MPI_COMM_WORLD.
  Runtime(int& argc, char**& argv);

  /// Works on the ranks of `communicator` alone. The application has started MPI.
  explicit Runtime(MPI_Comm communicator);

  const Communicator& world() const { return world_; }

 private:
  static Communicator start(MPI_Comm communicator, int* argc, char*** argv);

  Communicator world_;
  std::shared_ptr<void> profile_;
};

}  // namespace latko
