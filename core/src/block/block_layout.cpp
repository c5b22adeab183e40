#include <latko/core/block_layout.hpp>

#include <latko/core/detail/block/block_axis.hpp>
#include <latko/core/detail/device/reduction.hpp>
#include <latko/core/detail/report/text.hpp>
#include <latko/core/device/memory.hpp>
#include <latko/core/error.hpp>

namespace latko {
namespace {

using detail::require;

int choose_rows(int wanted, int ranks) {
  require(wanted == 0 || (wanted > 0 && ranks % wanted == 0), "{} ranks cannot form {} equal rows",
          ranks, wanted);
  if (wanted > 0) return wanted;
  int rows = 1;
  for (int divisor = 2; divisor * divisor <= ranks; ++divisor) {
    if (ranks % divisor == 0) rows = divisor;
  }
  return rows;
}

bool wants_host() {
  const std::string text = detail::environment_variable("LATKO_BLOCK_ON_HOST");
  require(text.empty() || text == "0" || text == "1",
          "LATKO_BLOCK_ON_HOST is '{}', but must be 0 or 1", text);
  return text == "1";
}

/// Every rank holds both axes, and a multiply its tables for them, on the host and on the device.
void check_memory(const Communicator& ranks, std::size_t block_rows_and_columns) {
  constexpr double kBytesForEach = 100;
  const double needed = ranks.max(kBytesForEach * static_cast<double>(block_rows_and_columns));
  if (needed < 1e8) return;
  const double available = available_memory(ranks, needed);
  require(needed <= available,
          "so many block rows and columns need {:.3g} GB on each rank, and {:.3g} GB are free; "
          "take larger blocks",
          needed / 1e9, available / 1e9);
}

/// Ranks that disagree on an axis would lose blocks silently.
void check_all_agree(const BlockAxis& axis, const Communicator& ranks) {
  std::uint32_t hash = 0;
  for (const auto* list : {&axis.sizes, &axis.owners}) {
    for (const int entry : *list) hash = hash * 16777619U + static_cast<std::uint32_t>(entry) + 1;
  }
  require(ranks.is_same_on_all(hash), "the block sizes or owners differ from rank to rank");
}

}  // namespace

struct BlockGrid::State {
  Communicator communicator;
  int rows;
  HaloPath path;
  detail::Workspace device;
  detail::Workspace host;
  detail::Reduction reduction;
  bool on_host = false;
};

BlockGrid::BlockGrid(const Communicator& communicator, const BlockGridOptions& options) {
  const Communicator alone = communicator.split(communicator.rank(), 0);
  state_ = std::make_shared<State>(State{communicator,
                                         choose_rows(options.rows, communicator.size()),
                                         detail::resolve_path(options.path, communicator),
                                         {alone, detail::Memory::device},
                                         {alone, detail::Memory::pinned_host},
                                         detail::Reduction(communicator)});
  communicator.agree([&] { state_->on_host = wants_host(); });
}

const Communicator& BlockGrid::communicator() const { return state_->communicator; }
int BlockGrid::rows() const { return state_->rows; }
HaloPath BlockGrid::path() const { return state_->path; }
bool BlockGrid::multiplies_on_host() const { return state_->on_host; }
const detail::Workspace& BlockGrid::device() const { return state_->device; }
const detail::Workspace& BlockGrid::host() const { return state_->host; }
detail::Reduction& BlockGrid::reduction() const { return state_->reduction; }

void BlockGrid::release_memory() const {
  device().release();
  host().release();
}

BlockLayout::BlockLayout(const BlockGrid& grid, const BlockAxis& rows, const BlockAxis& columns,
                         Symmetry symmetry)
    : grid_(grid) {
  check_memory(grid.communicator(), rows.sizes.size() + columns.sizes.size());
  grid.communicator().agree([&] {
    rows_ = std::make_shared<detail::Axis>(grid.device(), rows, grid.rows(), grid.row());
    const bool are_alike = grid.rows() == grid.columns() && rows.sizes == columns.sizes &&
                           rows.owners == columns.owners;
    columns_ = are_alike ? rows_
                         : std::make_shared<detail::Axis>(grid.device(), columns, grid.columns(),
                                                          grid.column());
  });
  check_all_agree(block_rows(), grid.communicator());
  check_all_agree(block_columns(), grid.communicator());
  require(grid.communicator().is_same_on_all(static_cast<int>(symmetry)),
          "the symmetry differs from rank to rank");
  *this = with_symmetry(symmetry);
}

const BlockAxis& BlockLayout::block_rows() const { return rows_->blocks(); }
const BlockAxis& BlockLayout::block_columns() const { return columns_->blocks(); }
std::int64_t BlockLayout::rows() const { return rows_->starts().back(); }
std::int64_t BlockLayout::columns() const { return columns_->starts().back(); }

int BlockLayout::owner(int block_row, int block_column) const {
  detail::require_block(*this, block_row, block_column);
  if (symmetry_ != Symmetry::general && block_row > block_column)
    std::swap(block_row, block_column);
  return grid_.rank_at(block_rows().owners[block_row], block_columns().owners[block_column]);
}

BlockLayout BlockLayout::with_symmetry(Symmetry symmetry) const {
  if (symmetry != Symmetry::general) detail::require_square_blocks(*this, "a symmetric matrix");
  BlockLayout result = *this;
  result.symmetry_ = symmetry;
  return result;
}

BlockLayout BlockLayout::with_axes(SharedAxis rows, SharedAxis columns) const {
  BlockLayout result = *this;
  result.rows_ = std::move(rows);
  result.columns_ = std::move(columns);
  return result;
}

BlockLayout BlockLayout::transposed() const {
  if (symmetry_ != Symmetry::general) return *this;
  if (grid_.rows() != grid_.columns())
    return {grid_, {block_columns().sizes}, {block_rows().sizes}};
  return with_axes(columns_, rows_);
}

BlockLayout BlockLayout::with_columns_of(const BlockLayout& other) const {
  require(grid_ == other.grid_, "the matrices are on different BlockGrids");
  return general().with_axes(rows_, other.columns_);
}

bool BlockLayout::has_blocks_of(const BlockLayout& other) const {
  return grid_ == other.grid_ && block_rows().sizes == other.block_rows().sizes &&
         block_columns().sizes == other.block_columns().sizes;
}

bool BlockLayout::has_owners_of(const BlockLayout& other) const {
  return has_blocks_of(other) && block_rows().owners == other.block_rows().owners &&
         block_columns().owners == other.block_columns().owners;
}

bool BlockLayout::operator==(const BlockLayout& other) const {
  return symmetry_ == other.symmetry_ && has_owners_of(other);
}

void detail::require_square(const BlockLayout& layout, const char* what) {
  if (layout.rows() == layout.columns()) return;
  throw InputError(formatted("{} needs a square matrix, not one of {}", what, describe(layout)));
}

void detail::require_square_blocks(const BlockLayout& layout, const char* what) {
  if (layout.block_rows().sizes == layout.block_columns().sizes) return;
  throw InputError(
      formatted("{} must be square, with the same block sizes for rows and columns, but is {}",
                what, describe(layout)));
}

void detail::require_block(const BlockLayout& layout, int block_row, int block_column,
                           int first_index) {
  const int rows = layout.row_axis()->count();
  const int columns = layout.column_axis()->count();
  require(block_row >= first_index && block_row < rows + first_index &&
              block_column >= first_index && block_column < columns + first_index,
          "there is no block ({}, {}) among {} x {}", block_row, block_column, rows, columns);
}

std::string detail::describe(const BlockLayout& layout) {
  return formatted("{} x {} in {} x {} blocks", layout.rows(), layout.columns(),
                   layout.row_axis()->count(), layout.column_axis()->count());
}

}  // namespace latko
