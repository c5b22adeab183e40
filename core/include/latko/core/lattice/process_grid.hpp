// How many ranks share each dimension of a lattice. Ranks are numbered with x fastest.
#pragma once

#include <latko/core/lattice/coordinate.hpp>

namespace latko {

/// Throws an InputError unless every extent is even and positive.
void check_lattice_size(const Coordinate& size);

/// The sites on all the cuts that the grid makes.
std::int64_t surface_between_ranks(const Coordinate& size, const Coordinate& grid);

/// The grid of `rank_count` ranks that leaves even extents and the least surface between ranks.
/// Among equals it divides t first and x last, whose faces are the most scattered in memory.
Coordinate choose_process_grid(const Coordinate& size, int rank_count);

/// Throws an InputError, which names a grid that works, unless `grid` does.
void check_process_grid(const Coordinate& size, const Coordinate& grid, int rank_count);

}  // namespace latko
