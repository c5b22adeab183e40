#include <latko/comms/detail/block/block_tiles.hpp>

#include <latko/core/detail/block/pattern_builder.hpp>
#include <latko/core/detail/block/placed_blocks.hpp>

namespace latko::detail {
namespace {

struct TilesOfRow {
  BlockPatternView blocks;
  const int* first_block;
  const int* column_tile;

  LATKO_INLINE void operator()(ColumnSet& set, const RowTeam& at) const {
    const std::int64_t end = blocks.row_start[first_block[at.row + 1]];
    for (std::int64_t b = blocks.row_start[first_block[at.row]] + at.lane; b < end; b += kTeamSize)
      set.mark(column_tile[blocks.column[b]]);
  }
};

/// Finds the blocks within the tiles.
template <class E>
struct BlockPlaces {
  PlacedBlocks<E> tiles;
  AxisView rows;
  AxisView columns;
  const int* row_tile;
  const int* column_tile;

  /// The distance between the columns of a block in row i.
  LATKO_INLINE int stride(int i) const { return tiles.row_size[row_tile[i]]; }

  LATKO_INLINE E* corner(std::int64_t tile, int i, int j) const {
    return tiles.values + tiles.offset[tile] + (rows.start[i] - tiles.first_row[row_tile[i]]) +
           (columns.start[j] - tiles.first_column[column_tile[j]]) * stride(i);
  }
};

template <class E>
struct LargeBlocksOfRow {
  BlockPlaces<E> in;
  const int* first_column_block;
  double threshold;
  bool is_triangle;

  LATKO_INLINE bool is_large(std::int64_t tile, int i, int j) const {
    const E* values = in.corner(tile, i, j);
    const int stride = in.stride(i);
    // Most blocks are decided by their first element.
    if (in.rows.size[i] > 0 && in.columns.size[j] > 0 &&
        squared_modulus(*values) > threshold * threshold)
      return true;
    const double factor = threshold < kLeastPlainNorm ? kMagnifier : 1;
    double sum = 0;
    for (int c = 0; c < in.columns.size[j]; ++c) {
      for (int r = 0; r < in.rows.size[i]; ++r)
        sum += squared_modulus(factor * values[r + c * stride]);
    }
    // A block that holds a NaN stays.
    return !(std::sqrt(sum) < factor * threshold);
  }

  LATKO_INLINE void operator()(ColumnSet& set, const RowTeam& at) const {
    const std::int64_t* start = in.tiles.row_start + in.row_tile[at.row];
    for (std::int64_t tile = start[0] + at.lane; tile < start[1]; tile += kTeamSize) {
      const int* first = first_column_block + in.tiles.column[tile];
      for (int j = is_triangle && first[0] < at.row ? at.row : first[0]; j < first[1]; ++j) {
        if (is_large(tile, at.row, j)) set.mark(j);
      }
    }
  }
};

/// Each block must have its tile.
template <class E>
struct CopyBlocks {
  BlockPlaces<E> in;
  BlockView<E> blocks;
  bool packs;

  LATKO_INLINE void operator()(std::int64_t block, int lane) const {
    const int i = blocks.row[block];
    const int j = blocks.column[block];
    E* in_tile = in.corner(in.tiles.find(in.row_tile[i], in.column_tile[j]), i, j);
    E* alone = blocks.values + blocks.offset[block];
    const int m = blocks.row_size[i];
    for (int c = 0; c < blocks.column_size[j]; ++c, in_tile += in.stride(i), alone += m) {
      for (int r = lane; r < m; r += kTeamSize)
        (packs ? in_tile : alone)[r] = (packs ? alone : in_tile)[r];
    }
  }
};

template <class T>
BlockPlaces<Element<T>> places(const LocalMatrix<T>& tiles, const BlockLayout& blocks,
                               const AxisTiles& rows, const AxisTiles& columns) {
  const Workspace& space = tiles.pattern.space;
  return {placed(tiles), blocks.row_axis()->view(space), blocks.column_axis()->view(space),
          rows.tile_of.data(), columns.tile_of.data()};
}

bool has_small_neighbours(const Axis& axis, int side) {
  const std::vector<int>& sizes = axis.blocks().sizes;
  return std::adjacent_find(sizes.begin(), sizes.end(),
                            [&](int a, int b) { return a + b <= side; }) != sizes.end();
}

}  // namespace

bool can_group(const BlockLayout& layout, int side) {
  return has_small_neighbours(*layout.row_axis(), side) ||
         has_small_neighbours(*layout.column_axis(), side);
}

Tiling::Tiling(const BlockLayout& blocks, int side) : blocks_(blocks.general()), tiles_(blocks_) {
  if (side <= 1) return;
  blocks.grid().communicator().agree([&] {
    const AxisTiles& rows = rows_.emplace(blocks.row_axis()->tiles(side));
    const AxisTiles& columns = columns_.emplace(blocks.column_axis()->tiles(side));
    tiles_ = tiles_.with_axes(rows.tiles, columns.tiles);
    blocks_ = blocks_.with_axes(rows.blocks ? rows.blocks : blocks.row_axis(),
                                columns.blocks ? columns.blocks : blocks.column_axis());
  });
}

Pattern Tiling::tiles_of(const Pattern& blocks) const {
  if (!rows_ || !columns_) return blocks;
  return agreed(tiles_.grid(), [&] {
    return build_pattern(
        {"find tiles"}, frame_of(tiles_, blocks.space),
        TilesOfRow{blocks.view(), rows_->first_block.data(), columns_->tile_of.data()});
  });
}

double Tiling::count(const Pattern& blocks) const {
  const Pattern tiles = rows_ ? deliver(tiles_, tiles_of(blocks)) : blocks;
  return tiles_.grid().communicator().sum(static_cast<double>(tiles.blocks));
}

Pattern Tiling::blocks_to_pack(const BlockLayout& layout, const Pattern& blocks) const {
  return layout.has_owners_of(blocks_) ? blocks : deliver(blocks_, blocks);
}

template <class T>
BlockMatrix<T> Tiling::pack(const BlockMatrix<T>& matrix) const {
  const Symmetry symmetry = matrix.layout().symmetry();
  if (!rows_ || !columns_) return redistributed(matrix, tiles_.with_symmetry(symmetry));
  const LocalMatrix<T> blocks = local_on(blocks_.with_symmetry(symmetry), matrix);
  const Pattern pattern = tiles_of(blocks.pattern);
  const auto tiles = agreed(tiles_.grid(), [&] { return LocalMatrix<T>::zeros_on(pattern); });
  launch_teams(
      pattern.space, {"pack tiles"}, blocks.pattern.blocks,
      CopyBlocks<Element<T>>{places(tiles, blocks_, *rows_, *columns_), view_of(blocks), true});
  mirror_diagonal_blocks(tiles, mirror_of<T>(symmetry));
  return {tiles_.with_symmetry(symmetry), tiles};
}

template <class T>
Pattern Tiling::blocks_in(const BlockMatrix<T>& tiles, double threshold) const {
  return agreed(tiles_.grid(), [&] {
    if (!rows_ || !columns_) return filtered(tiles.local(), threshold).pattern;
    return build_pattern(
        {"find blocks"}, frame_of(blocks_, tiles_.grid().device()),
        LargeBlocksOfRow<Element<T>>{places(tiles.local(), blocks_, *rows_, *columns_),
                                     columns_->first_block.data(), threshold,
                                     tiles.layout().symmetry() != Symmetry::general});
  });
}

template <class T>
BlockMatrix<T> Tiling::unpack(const BlockMatrix<T>& tiles, const Pattern& blocks,
                              const BlockLayout& layout) const {
  const LocalMatrix<T> result = agreed(tiles_.grid(), [&] {
    if (!rows_ || !columns_) return spread_over(blocks, 1, tiles.local());
    auto values = LocalMatrix<T>::on(blocks);
    launch_teams(blocks.space, {"unpack tiles"}, blocks.blocks,
                 CopyBlocks<Element<T>>{places(tiles.local(), blocks_, *rows_, *columns_),
                                        view_of(values), false});
    return values;
  });
  return {layout, layout.has_owners_of(blocks_) ? result : deliver(layout, result, Transpose::no)};
}

#define LATKO_INSTANTIATE(T)                                                    \
  template BlockMatrix<T> Tiling::pack(const BlockMatrix<T>&) const;            \
  template Pattern Tiling::blocks_in(const BlockMatrix<T>&, double) const;      \
  template BlockMatrix<T> Tiling::unpack(const BlockMatrix<T>&, const Pattern&, \
                                         const BlockLayout&) const;
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko::detail
