// What the reports on block-sparse matrices share.
#pragma once

#include <latko/operators/block_multiply.hpp>

#include "command.hpp"

namespace latko::cli {

/// Its size, blocks, norm and trace. `name` says what it is. Collective.
template <class T>
Report describe_matrix(const char* name, const BlockMatrix<T>& matrix);

void add_inputs(Report& report, const Json& inputs, const std::vector<std::string>& warnings);

/// Where the multiplies ran, their flops by shape, and their copies.
void add_work(Report& report, const MultiplyReport& work, const BlockGrid& grid, double seconds);

/// The time of the slowest rank, once its device is done. Collective.
inline double seconds_of_all(const Stopwatch& watch, const Communicator& world) {
  synchronize();
  return world.max(watch.seconds());
}

}  // namespace latko::cli
