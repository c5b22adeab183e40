// How latko starts and ends within an interpreter. Importing it starts nothing.
#pragma once

#include <optional>

#include <latko/core/block_layout.hpp>
#include <latko/core/communicator.hpp>

namespace latko::python {

/// A communicator of mpi4py, by its Fortran handle, so that the build needs no mpi4py.
struct Comm {
  MPI_Fint handle;
};
/// Empty for MPI_COMM_WORLD.
using OptionalComm = std::optional<Comm>;

// These two start MPI and Kokkos if need be, and need the turn. They give the same object for as
// long as the communicator lives, so that all that is made on it can be combined.

const Communicator& ranks_of(const OptionalComm& comm);
const BlockGrid& grid_of(const OptionalComm& comm);

bool has_started();
bool is_forked_child();
bool may_this_thread_call();
/// Throws an Error that says why this thread cannot call latko, if it cannot.
void require_usable();

/// For a rank that ends with an exception. Unless the others do too, they would wait for it for
/// ever, so it ends the job.
void abort_if_alone();

}  // namespace latko::python
