#pragma once

#include <vector>

#include <latko/core/geometry.hpp>

namespace latko::detail {

/// Σ (2 k + 1) w_k modulo 2^64, where w_k holds the bits of real k of a field in the file's order.
/// `block` is the rank's part of it. Collective.
std::uint64_t checksum(const std::vector<double>& block, const Geometry& geometry, Parity parity);

/// The terms of that sum for `count` doubles, from real `first` on.
std::uint64_t weighted_sum(const void* reals, std::uint64_t first, std::uint64_t count);

/// A file that holds one checkerboard has half the extent in x.
inline Coordinate as_stored(Coordinate x, Parity parity) {
  if (parity != Parity::all) x[0] /= 2;
  return x;
}

}  // namespace latko::detail
