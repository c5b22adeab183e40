#include "matrix_function.hpp"

namespace latko::detail {

// The result fills in, so the first matrices' own zeros say little. What counts is whether
// neighbouring blocks have the same partners: then a row of tiles has no more entries than a row of
// blocks. In a random order it has more, the larger the tiles are.
Tiling tiling_for(const BlockLayout& layout, const std::vector<Pattern>& patterns) {
  const auto entries_in_row = [&](const Tiling& tiling) {
    double most = 0;
    for (const Pattern& pattern : patterns) most = std::max(most, tiling.count(pattern));
    // Even the shortest bonds cross a tile's two ends.
    return 2 + most / std::max(tiling.tiles().row_axis()->count(), 1);
  };
  Tiling best(layout, 1);
  double fewest = entries_in_row(best);
  for (const int side : kTileSides) {
    if (!can_group(layout, side)) continue;
    const Tiling tiling(layout, side);
    const double entries = entries_in_row(tiling);
    fewest = std::min(fewest, entries);
    if (entries <= 1.5 * fewest) best = tiling;
  }
  return best;
}

}  // namespace latko::detail
