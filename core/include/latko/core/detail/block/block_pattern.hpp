// Which blocks a rank holds. Nothing here is collective.
#pragma once

#include <optional>

#include <latko/core/block/block_view.hpp>
#include <latko/core/detail/block/block_axis.hpp>

namespace latko::detail {

/// Blocks in any order, whose values lie end to end.
struct BlockListView {
  std::int64_t blocks;
  const int* row;
  const int* column;
  const std::int64_t* offset;

  /// The same blocks, at their places in the transpose.
  BlockListView mirrored() const { return {blocks, column, row, offset}; }
};

struct Totals {
  std::int64_t blocks = 0;
  std::int64_t values = 0;
};

/// A pattern's two axes, and the workspace that holds its arrays.
struct Frame {
  Workspace space;
  BlockLayout::SharedAxis rows;
  BlockLayout::SharedAxis columns;

  Frame mirrored() const { return {space, columns, rows}; }
};

inline Frame frame_of(const BlockLayout& layout, const Workspace& space) {
  return {space, layout.row_axis(), layout.column_axis()};
}

/// The arrays of a BlockPatternView. They never change, so copies share them.
struct Pattern : Frame, Totals {
  Pooled<std::int64_t> row_start = {};
  Pooled<int> row = {};
  Pooled<int> column = {};
  Pooled<std::int64_t> offset = {};

  BlockPatternView view() const {
    return {blocks,
            row_start.data(),
            row.data(),
            column.data(),
            offset.data(),
            rows->view(space).size,
            columns->view(space).size};
  }
  BlockListView list() const { return {blocks, row.data(), column.data(), offset.data()}; }
  bool is(const Pattern& other) const { return offset.data() == other.offset.data(); }
};

/// Some blocks of another pattern.
struct Selection {
  Pattern pattern;
  Pooled<std::int64_t> source;  ///< the index of each in the other
};

/// Items grouped by a key, in no fixed order within a group.
struct Buckets {
  Pooled<std::int64_t> start;  ///< of each key's group, and then the count
  Pooled<std::int64_t> item;
};

/// An exclusive scan of `count` numbers in place, with the total after them.
void prefix_sum(const Workspace& space, std::int64_t* numbers, std::int64_t count);
void set_zero_bytes(const Workspace& space, void* data, std::size_t bytes);
Buckets bucket(const Workspace& space, const int* key, std::int64_t count, int keys);

/// Where the values of these blocks start, and then their number.
Pooled<std::int64_t> offsets_of(const Frame& frame, const int* row, const int* column,
                                std::int64_t blocks);

Pattern empty_pattern(const Frame& frame);

/// Sorts the blocks, and takes those that repeat once. If the totals are known, nothing is copied
/// to the host.
Pattern pattern_of(const Frame& frame, const BlockListView& list,
                   const std::optional<Totals>& known = std::nullopt);

/// Throws an InputError if a block stands twice in the list that gave this pattern. It names the
/// block, and goes on with `complaint`.
void require_each_once(const Pattern& pattern, const BlockListView& list, const char* complaint);

/// Block b of a list on the device, as in "block (2, 0)".
std::string name_of_block(const Workspace& space, const BlockListView& list, std::int64_t b);

/// It is `a` itself if that has all blocks of `b`.
Pattern united(const Pattern& a, const Pattern& b);
Pattern united(const Pattern& a, const BlockListView& b);
bool have_same_blocks(const Pattern& a, const Pattern& b);

/// The blocks whose flag is 1 rather than 0. `flags` has one spare entry, and is overwritten.
Selection select_flagged(const Pattern& pattern, std::int64_t* flags);

/// The blocks whose column minus their row is `least` to `most`.
Selection select_band(const Pattern& pattern, int least, int most);

Pattern copy_in(const Workspace& space, const Pattern& pattern);

}  // namespace latko::detail
