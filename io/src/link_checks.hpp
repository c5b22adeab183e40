#pragma once

#include <cmath>

#include <latko/core/error.hpp>

namespace latko::detail {

// Single-precision links are unitary to about 1e-6.
inline constexpr double kLargestDistanceFromGroup = 1e-3;

/// Refuses a file whose links are this far from SU(colors).
inline void check_distance(double distance, int colors) {
  require(std::isfinite(distance), "it is damaged: some links are not finite numbers");
  require(distance < kLargestDistanceFromGroup, "it is damaged: its links are off SU(", colors,
          ") by ", distance);
}

}  // namespace latko::detail
