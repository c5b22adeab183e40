#include <latko/core/lattice/process_grid.hpp>

#include <optional>
#include <string>
#include <vector>

#include <latko/core/error.hpp>

namespace latko {
namespace {

using detail::formatted;
using detail::require;

// The volume, in bytes too, then stays far within 64 bits.
constexpr int kLargestExtent = 8192;

bool leaves_even_extent(int extent, int ranks) { return ranks > 0 && extent / 2 % ranks == 0; }

std::vector<int> usable_divisors(int extent, int rank_count) {
  std::vector<int> divisors;
  for (int ranks = 1; ranks <= extent / 2; ++ranks) {
    if (rank_count % ranks == 0 && leaves_even_extent(extent, ranks)) divisors.push_back(ranks);
  }
  return divisors;
}

std::optional<Coordinate> best_grid(const Coordinate& size, int rank_count) {
  std::optional<Coordinate> best;
  for (const int x : usable_divisors(size[0], rank_count)) {
    for (const int y : usable_divisors(size[1], rank_count / x)) {
      for (const int z : usable_divisors(size[2], rank_count / x / y)) {
        const Coordinate grid{x, y, z, rank_count / x / y / z};
        if (!leaves_even_extent(size[kTime], grid[kTime])) continue;
        if (!best || surface_between_ranks(size, grid) < surface_between_ranks(size, *best))
          best = grid;
      }
    }
  }
  return best;
}

std::string remedy(const Coordinate& size, int rank_count) {
  if (const auto grid = best_grid(size, rank_count)) return formatted("the grid {} works", *grid);
  int fewer = rank_count - 1;
  while (!best_grid(size, fewer)) --fewer;
  return formatted("use {}{}", fewer, fewer == 1 ? " rank" : " ranks");
}

}  // namespace

std::int64_t surface_between_ranks(const Coordinate& size, const Coordinate& grid) {
  std::int64_t sites = 0;
  for (int mu = 0; mu < kDimensions; ++mu) {
    if (grid[mu] > 1) sites += volume_of(size) / size[mu] * grid[mu];
  }
  return sites;
}

void check_lattice_size(const Coordinate& size) {
  for (int mu = 0; mu < kDimensions; ++mu) {
    require(size[mu] >= 2 && size[mu] <= kLargestExtent && size[mu] % 2 == 0,
            "the lattice {} has the extent {} in {}; extents must be even numbers from 2 to {}",
            size, size[mu], kAxisNames[mu], kLargestExtent);
  }
}

Coordinate choose_process_grid(const Coordinate& size, int rank_count) {
  check_lattice_size(size);
  require(rank_count > 0, "a process grid needs at least one rank");
  if (const auto grid = best_grid(size, rank_count)) return *grid;
  throw InputError(
      formatted("no grid of {} ranks divides the lattice {} into blocks with even extents; {}",
                rank_count, size, remedy(size, rank_count)));
}

void check_process_grid(const Coordinate& size, const Coordinate& grid, int rank_count) {
  check_lattice_size(size);
  require(rank_count > 0, "a process grid needs at least one rank");
  for (int mu = 0; mu < kDimensions; ++mu) {
    if (leaves_even_extent(size[mu], grid[mu])) continue;
    throw InputError(
        formatted("the process grid {} does not divide the lattice {} into even extents in {}; {}",
                  grid, size, kAxisNames[mu], remedy(size, rank_count)));
  }
  if (volume_of(grid) != rank_count) {
    throw InputError(formatted("the process grid {} needs {} ranks, but the job has {}; {}", grid,
                               volume_of(grid), rank_count, remedy(size, rank_count)));
  }
}

}  // namespace latko
