#include <latko/comms/block_assembly.hpp>

#include <latko/comms/detail/block/block_triangle.hpp>
#include <latko/core/detail/block/pattern_builder.hpp>

namespace latko {
namespace detail {
namespace {

void check_indices(const BlockLayout& layout, const int* row, const int* column,
                   std::int64_t blocks) {
  const Workspace& space = layout.grid().device();
  const int rows = layout.row_axis()->count();
  const int columns = layout.column_axis()->count();
  const std::int64_t found = find_any(
      space, blocks, LATKO_LAMBDA(std::int64_t b) {
        return row[b] < 0 || row[b] >= rows || column[b] < 0 || column[b] >= columns;
      });
  if (found >= 0)
    require_block(layout, space.fetch(row + found, 1)[0], space.fetch(column + found, 1)[0]);
}

/// The upper triangle, from blocks of either.
template <class T>
LocalMatrix<T> folded(const BlockLayout& layout, const LocalMatrix<T>& given, Transpose mirror) {
  const auto band = [&](int least, int most) {
    return agreed(layout.grid(),
                  [&] { return part_of(given, select_band(given.pattern, least, most)); });
  };
  const LocalMatrix<T> upper = deliver(layout, band(0, kMostBlockRows), Transpose::no);
  const LocalMatrix<T> lower = deliver(layout, band(-kMostBlockRows, -1), mirror);
  return agreed(layout.grid(), [&] {
    const Workspace& space = upper.pattern.space;
    const BlockListView list = lower.pattern.list();
    const std::int64_t twice = find_any(space, list.blocks, IsInBoth{list, upper.pattern.view()});
    if (twice >= 0) {
      throw InputError(
          formatted("{} of a symmetric matrix is given with its mirror image; give one triangle",
                    name_of_block(space, list, twice)));
    }
    return combined_on(united(upper.pattern, lower.pattern), 1, upper, 1, lower);
  });
}

}  // namespace

template <class T>
LocalMatrix<T> sorted_blocks(const BlockLayout& layout, const BlockArrays<T>& given) {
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
  require_each_once(pattern, list, "is given more than once");
  if (given.value_count == 0) return LocalMatrix<T>::zeros_on(pattern);

  require(given.value_count == pattern.values, "the blocks have {} values, but {} are given",
          pattern.values, given.value_count);
  const auto values = space.copy_of("block values", given.values, given.value_count, from);
  auto matrix = LocalMatrix<T>::on(pattern);
  scatter(matrix, list, values.data());
  return matrix;
}

}  // namespace detail

template <class T>
BlockMatrix<T> assemble(const BlockLayout& layout, const BlockArrays<T>& blocks,
                        Symmetry symmetry) {
  const BlockGrid& grid = layout.grid();
  const Transpose stored = detail::mirror_of<T>(layout.symmetry());
  const Transpose mirror = symmetry == Symmetry::general ? stored : detail::mirror_of<T>(symmetry);
  if (mirror != Transpose::no) detail::require_square_blocks(layout, "a symmetric matrix");
  detail::require(stored == Transpose::no || stored == mirror,
                  "the blocks are given with another symmetry than the matrix has");
  const auto given = detail::agreed(grid, [&] { return detail::sorted_blocks(layout, blocks); });
  if (mirror == Transpose::no) return {layout, detail::deliver(layout, given, Transpose::no)};
  const detail::LocalMatrix<T> upper = detail::folded(layout, given, mirror);
  if (stored == Transpose::no) return {layout, detail::whole_of(layout, upper, mirror)};
  detail::settle_diagonal_blocks(layout, upper);
  return {layout, upper};
}

template <class T>
BlockMatrix<T> assemble(const BlockLayout& layout, const BlockList<T>& blocks, Symmetry symmetry) {
  return assemble(layout, detail::agreed(layout.grid(), [&] { return detail::arrays_of(blocks); }),
                  symmetry);
}

#define LATKO_INSTANTIATE(T)                                                             \
  template detail::LocalMatrix<T> detail::sorted_blocks(const BlockLayout&,              \
                                                        const BlockArrays<T>&);          \
  template BlockMatrix<T> assemble(const BlockLayout&, const BlockArrays<T>&, Symmetry); \
  template BlockMatrix<T> assemble(const BlockLayout&, const BlockList<T>&, Symmetry);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
