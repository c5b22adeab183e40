#pragma once

#include <string>

#include <latko/core/communicator.hpp>

namespace latko::detail {

/// The text of rank `root`. Collective.
inline std::string broadcast_text(const Communicator& ranks, std::string text, int root) {
  auto length = static_cast<int>(text.size());
  check_mpi(MPI_Bcast(&length, 1, MPI_INT, root, ranks.handle()), "MPI_Bcast");
  text.resize(length);
  check_mpi(MPI_Bcast(text.data(), length, MPI_CHAR, root, ranks.handle()), "MPI_Bcast");
  return text;
}

}  // namespace latko::detail
