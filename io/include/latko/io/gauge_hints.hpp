#pragma once

#include <optional>

#include <latko/core/lattice/coordinate.hpp>

namespace latko {

/// The shape that a gauge file is expected to have. It stands in for what a file does not state,
/// and a file of another shape is refused.
struct GaugeHints {
  std::optional<Coordinate> size = std::nullopt;
  std::optional<int> colors = std::nullopt;
};

}  // namespace latko
