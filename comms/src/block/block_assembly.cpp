#include <latko/comms/block_assembly.hpp>

#include <latko/core/detail/block/pattern_builder.hpp>

namespace latko {
namespace detail {
namespace {

struct IsOffDiagonal {
  BlockListView list;
  LATKO_INLINE bool operator()(std::int64_t b) const { return list.row[b] != list.column[b]; }
};

void check_indices(const BlockLayout& layout, const int* row, const int* column,
                   std::int64_t blocks) {
  const Workspace& space = layout.grid().device();
  const int rows = layout.row_axis()->count();
  const int columns = layout.column_axis()->count();
  const std::int64_t found = find_any(
      space, blocks, LATKO_LAMBDA(std::int64_t b) {
        return row[b] < 0 || row[b] >= rows || column[b] < 0 || column[b] >= columns;
      });
  // Asking for its owner throws, and names it.
  if (found >= 0) layout.owner(space.fetch(row + found, 1)[0], space.fetch(column + found, 1)[0]);
}

/// The given blocks as a matrix, whoever owns them.
template <class T>
LocalMatrix<T> sorted(const BlockLayout& layout, const BlockArrays<T>& given) {
  const Workspace& space = layout.grid().device();
  const Frame frame = frame_of(layout, space);
  require(given.blocks >= 0 && given.value_count >= 0, "a number of blocks or values is negative");
  const Memory from = given.on_device ? Memory::device : Memory::pinned_host;
  const auto rows = space.copy_of("block rows", given.rows, given.blocks, from);
  const auto columns = space.copy_of("block columns", given.columns, given.blocks, from);
  check_indices(layout, rows.data(), columns.data(), given.blocks);
  const auto offsets = offsets_of(frame, rows.data(), columns.data(), given.blocks);
  const BlockListView list{given.blocks, rows.data(), columns.data(), offsets.data()};
  const Pattern pattern = pattern_of(frame, list);
  require(pattern.blocks == given.blocks, "a block is given more than once");
  if (given.value_count == 0) return LocalMatrix<T>::zeros_on(pattern);

  require(given.value_count == pattern.values, "the blocks have {} values, but {} are given",
          pattern.values, given.value_count);
  const auto values = space.copy_of("block values", given.values, given.value_count, from);
  auto matrix = LocalMatrix<T>::on(pattern);
  scatter(matrix, list, values.data());
  return matrix;
}

}  // namespace
}  // namespace detail

template <class T>
BlockMatrix<T> assemble(const BlockLayout& layout, const BlockArrays<T>& blocks,
                        Symmetry symmetry) {
  using detail::LocalMatrix;
  const BlockGrid& grid = layout.grid();
  detail::require(
      symmetry == Symmetry::general || layout.block_rows().sizes == layout.block_columns().sizes,
      "a symmetric matrix needs the same block sizes for rows and columns, unlike one of {}",
      detail::describe(layout));
  const LocalMatrix<T> given = detail::deliver(
      layout, detail::agreed(grid, [&] { return detail::sorted(layout, blocks); }), Transpose::no);
  if (symmetry == Symmetry::general) return {layout, given};

  const LocalMatrix<T> mirrored = detail::deliver(
      layout,
      detail::agreed(grid,
                     [&] {
                       return part_of(given,
                                      select_blocks(given.pattern,
                                                    detail::IsOffDiagonal{given.pattern.list()}));
                     }),
      symmetry == Symmetry::hermitian ? Transpose::conjugate : Transpose::yes);
  return {layout, detail::agreed(grid, [&] {
            const detail::Pattern both = united(given.pattern, mirrored.pattern);
            detail::require(
                both.blocks == given.pattern.blocks + mirrored.pattern.blocks,
                "a block of a symmetric matrix is given with its mirror image; give one triangle");
            LocalMatrix<T> whole = spread_over(both, 1, given);
            scatter(whole, mirrored.pattern.list(), mirrored.values.data());
            return whole;
          })};
}

#define LATKO_INSTANTIATE(T) \
  template BlockMatrix<T> assemble(const BlockLayout&, const BlockArrays<T>&, Symmetry);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
