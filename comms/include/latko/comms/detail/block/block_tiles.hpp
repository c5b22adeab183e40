// Groups neighbouring small blocks into tiles, on which the kernels run many times as fast. A
// matrix of tiles has the same elements, with zeros for the blocks that a tile lacks. All is
// collective.
#pragma once

#include <array>

#include <latko/comms/block_assembly.hpp>

namespace latko::detail {

/// The sides that are tried. The last fills the registers of a GPU's team and of a CPU.
inline constexpr std::array<int, 3> kTileSides{6, 12, 24};

/// Whether a tile of this side would hold more than one block anywhere.
bool can_group(const BlockLayout& layout, int side);

class Tiling {
 public:
  /// For matrices with these block sizes. With a side of 1, each block stays by itself.
  Tiling(const BlockLayout& blocks, int side);

  /// It has no symmetry.
  const BlockLayout& tiles() const { return tiles_; }

  /// The tiles that the matrix with this pattern would have, on all ranks.
  double count(const Pattern& blocks) const;

  /// It keeps its symmetry.
  template <class T>
  BlockMatrix<T> pack(const BlockMatrix<T>& matrix) const;

  /// The blocks of a matrix that this rank would pack.
  Pattern blocks_to_pack(const BlockLayout& layout, const Pattern& blocks) const;
  /// The blocks in this rank's tiles, but for those whose norm is under the threshold.
  template <class T>
  Pattern blocks_in(const BlockMatrix<T>& tiles, double threshold) const;
  /// The values of one of those two patterns, on a layout with the symmetry of the tiles.
  template <class T>
  BlockMatrix<T> unpack(const BlockMatrix<T>& tiles, const Pattern& blocks,
                        const BlockLayout& layout) const;

 private:
  Pattern tiles_of(const Pattern& blocks) const;

  BlockLayout blocks_;  // with the owners of their tiles
  BlockLayout tiles_;
  std::optional<AxisTiles> rows_;
  std::optional<AxisTiles> columns_;
};

}  // namespace latko::detail
