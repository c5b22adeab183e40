// How a block-sparse matrix is cut into blocks, and which rank holds each.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <latko/core/device/halo_path.hpp>

namespace latko {
namespace detail {
class Axis;
class Reduction;
class Workspace;
}  // namespace detail

inline constexpr int kLargestBlock = 16384;
inline constexpr int kMostBlockRows = 1 << 27;

struct BlockGridOptions {
  /// Rows of ranks. By default, as near to a square as the number of ranks allows.
  int rows = 0;
  HaloPath path = HaloPath::automatic;
};

/// The ranks as a two-dimensional grid, with rank r × columns() + c in row r and column c. It keeps
/// freed memory for its matrices to reuse. Copies are cheap, and making one is collective.
class BlockGrid {
 public:
  explicit BlockGrid(const Communicator& communicator, const BlockGridOptions& options = {});

  const Communicator& communicator() const;
  int rows() const;
  int columns() const { return communicator().size() / rows(); }
  int row() const { return communicator().rank() / columns(); }
  int column() const { return communicator().rank() % columns(); }
  int rank_at(int grid_row, int grid_column) const { return grid_row * columns() + grid_column; }

  /// `device` or `staged`.
  HaloPath path() const;
  /// Whether LATKO_BLOCK_ON_HOST was 1 when the grid was made.
  bool multiplies_on_host() const;

  /// Frees the memory that is kept for reuse.
  void release_memory() const;

  bool operator==(const BlockGrid& other) const { return state_ == other.state_; }

  // For kernels.
  const detail::Workspace& device() const;
  const detail::Workspace& host() const;
  detail::Reduction& reduction() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// The block rows, or the block columns, of a matrix. It must be the same on all ranks.
struct BlockAxis {
  std::vector<int> sizes;
  /// The grid row of each block row, or the grid column of each block column. By default, the
  /// blocks of each size are dealt out in turn.
  std::vector<int> owners = {};
};

/// Repeats `pattern` up to `order`. Throws unless a block ends exactly there.
std::vector<int> repeat_blocks(const std::vector<int>& pattern, std::int64_t order);

/// Other than `general`, each block off the diagonal also stands for its mirror image. Blocks on
/// the diagonal are whole. For real elements, the last two mean the same.
enum class Symmetry { general, symmetric, hermitian };

/// Copies are cheap, and making one from axes is collective. With a symmetry, a matrix stores only
/// the blocks whose row is not past their column.
class BlockLayout {
 public:
  using SharedAxis = std::shared_ptr<const detail::Axis>;

  BlockLayout(const BlockGrid& grid, const BlockAxis& rows, const BlockAxis& columns,
              Symmetry symmetry = Symmetry::general);

  const BlockGrid& grid() const { return grid_; }
  const BlockAxis& block_rows() const;
  const BlockAxis& block_columns() const;
  std::int64_t rows() const;
  std::int64_t columns() const;
  Symmetry symmetry() const { return symmetry_; }
  /// The rank that stores a block, or its mirror image.
  int owner(int block_row, int block_column) const;

  /// Other than `general`, it needs the same block sizes for rows and columns.
  BlockLayout with_symmetry(Symmetry symmetry) const;
  BlockLayout general() const { return with_symmetry(Symmetry::general); }

  /// It keeps the owners if the grid is square, and else takes the default ones.
  BlockLayout transposed() const;
  /// These rows, and the columns of `other`, with no symmetry.
  BlockLayout with_columns_of(const BlockLayout& other) const;

  /// Whether the grid and the block sizes are the same.
  bool has_blocks_of(const BlockLayout& other) const;
  /// And the owners too.
  bool has_owners_of(const BlockLayout& other) const;
  /// And the symmetry too.
  bool operator==(const BlockLayout& other) const;

  // For kernels.
  BlockLayout with_axes(SharedAxis rows, SharedAxis columns) const;
  const SharedAxis& row_axis() const { return rows_; }
  const SharedAxis& column_axis() const { return columns_; }

 private:
  BlockGrid grid_;
  SharedAxis rows_;
  SharedAxis columns_;
  Symmetry symmetry_ = Symmetry::general;
};

namespace detail {

/// As in "7 x 12 in 3 x 4 blocks".
std::string describe(const BlockLayout& layout);

/// Throws an InputError about `what` unless there are as many rows as columns.
void require_square(const BlockLayout& layout, const char* what);

/// Throws an InputError about `what` unless the rows and the columns have the same block sizes.
void require_square_blocks(const BlockLayout& layout, const char* what);

/// Throws an InputError unless there is such a block, when counting from `first_index`.
void require_block(const BlockLayout& layout, int block_row, int block_column, int first_index = 0);

}  // namespace detail
}  // namespace latko
