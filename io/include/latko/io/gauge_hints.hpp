#pragma once

#include <optional>

#include <latko/core/lattice/coordinate.hpp>

namespace latko {

/// For a gauge file that does not state these. What a file states goes first.
struct GaugeHints {
  std::optional<Coordinate> size = std::nullopt;
  std::optional<int> colors = std::nullopt;
};

}  // namespace latko
