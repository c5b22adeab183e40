#include <latko/operators/block/block_crs.hpp>

#include <latko/comms/block_assembly.hpp>
#include <latko/core/detail/block/block_element.hpp>
#include <latko/core/detail/block/pattern_builder.hpp>

namespace latko {
namespace detail {
namespace {

/// A block row takes the same stretch of the entries as of the values.
template <class E>
struct CopyToRows {
  BlockPatternView pattern;
  const E* values;
  const std::int64_t* first_row;
  const std::int64_t* first_column;
  std::int64_t* row_start;
  int* column;
  E* out;

  LATKO_INLINE void operator()(std::int64_t block, int lane) const {
    const int i = pattern.row[block];
    const int m = pattern.row_size[i];
    if (m == 0) return;
    const std::int64_t begin = pattern.offset[pattern.row_start[i]];
    const std::int64_t width = (pattern.offset[pattern.row_start[i + 1]] - begin) / m;
    const std::int64_t corner = begin + (pattern.offset[block] - begin) / m;
    const int n = pattern.column_size[pattern.column[block]];
    for (int e = lane; e < m * n; e += kTeamSize) {
      const std::int64_t place = corner + e / n * width + e % n;
      column[place] = static_cast<int>(first_column[pattern.column[block]]) + e % n;
      out[place] = values[pattern.offset[block] + e / n + std::int64_t{e % n} * m];
    }
  }
};

void fill_row_starts(std::int64_t* row_start, const Pattern& matrix) {
  const BlockPatternView pattern = matrix.view();
  const std::int64_t* const first_row = matrix.rows->view(matrix.space).start;
  const int rows = matrix.rows->count();
  launch_in(
      matrix.space, {"row starts"}, rows + 1, LATKO_LAMBDA(std::int64_t i) {
        const std::int64_t begin = pattern.offset[pattern.row_start[i]];
        if (i == rows) {
          row_start[first_row[i]] = begin;
          return;
        }
        const std::int64_t values = pattern.offset[pattern.row_start[i + 1]] - begin;
        const int m = pattern.row_size[i];
        for (int r = 0; r < m; ++r) row_start[first_row[i] + r] = begin + r * (values / m);
      });
}

struct Entries {
  const std::int64_t* row_start;
  const int* column;
  const std::int64_t* first_row;
  const std::int64_t* first_column;
  int block_columns;

  /// The last block column that starts at or before an entry's column.
  LATKO_INLINE int block_of(std::int64_t entry) const {
    int low = 0;
    for (int high = block_columns; high - low > 1;) {
      const int middle = (low + high) / 2;
      (first_column[middle] <= column[entry] ? low : high) = middle;
    }
    return low;
  }

  LATKO_INLINE void operator()(ColumnSet& set, const RowTeam& at) const {
    const std::int64_t end = row_start[first_row[at.row + 1]];
    for (std::int64_t e = row_start[first_row[at.row]] + at.lane; e < end; e += kTeamSize)
      set.mark(block_of(e));
  }
};

/// One lane takes a whole row, so that repeated entries add in a fixed order.
template <class E>
struct CopyFromRows {
  Entries entries;
  const E* in;
  BlockPatternView pattern;
  E* values;

  LATKO_INLINE void operator()(std::int64_t i, int lane) const {
    const int m = pattern.row_size[i];
    for (int r = lane; r < m; r += kTeamSize) {
      const std::int64_t* range = entries.row_start + entries.first_row[i] + r;
      for (std::int64_t e = range[0]; e < range[1]; ++e) {
        const int j = entries.block_of(e);
        const std::int64_t block = pattern.find(static_cast<int>(i), j);
        values[pattern.offset[block] + r + (entries.column[e] - entries.first_column[j]) * m] +=
            in[e];
      }
    }
  }
};

void check_rows(const BlockLayout& layout, const std::int64_t* row_start, const int* column,
                std::int64_t entries) {
  const std::int64_t rows = layout.rows();
  const std::int64_t columns = layout.columns();
  const Workspace& space = layout.grid().device();
  require(find_any(
              space, rows + 1,
              LATKO_LAMBDA(std::int64_t i) {
                return i == rows ? row_start[i] != entries || row_start[0] != 0
                                 : row_start[i] > row_start[i + 1];
              }) < 0,
          "the row starts do not rise from 0 to the {} entries", entries);
  const std::int64_t bad = find_any(
      space, entries,
      LATKO_LAMBDA(std::int64_t e) { return column[e] < 0 || column[e] >= columns; });
  require(bad < 0, "entry {} lies outside the {} columns", bad, columns);
}

}  // namespace
}  // namespace detail

template <class T>
void copy_to_rows(const CompressedRows<T>& target, const BlockMatrix<T>& matrix) {
  const detail::Pattern& pattern = matrix.local().pattern;
  detail::require(matrix.layout().symmetry() == Symmetry::general,
                  "compressed rows hold both triangles, so copy the matrix to a general one first");
  detail::require(target.entries >= pattern.values,
                  "the matrix has {} entries on this rank, but there is room for {}",
                  pattern.values, target.entries);
  detail::require(matrix.layout().columns() <= INT_MAX,
                  "the matrix has more columns than an int can number");
  detail::fill_row_starts(target.row_start, pattern);
  launch_teams(
      pattern.space, {"blocks to rows"}, pattern.blocks,
      detail::CopyToRows<detail::Element<T>>{
          pattern.view(), detail::elements(matrix.view().values),
          pattern.rows->view(pattern.space).start, pattern.columns->view(pattern.space).start,
          target.row_start, target.column, detail::elements(target.values)});
  synchronize();
}

template <class T>
BlockMatrix<T> assemble_from_rows(const BlockLayout& layout, const CompressedRows<const T>& rows) {
  const detail::Frame frame = detail::frame_of(layout, layout.grid().device());
  const auto given = detail::agreed(layout.grid(), [&] {
    detail::check_rows(layout, rows.row_start, rows.column, rows.entries);
    const detail::Entries entries{rows.row_start, rows.column, frame.rows->view(frame.space).start,
                                  frame.columns->view(frame.space).start, frame.columns->count()};
    auto matrix =
        detail::LocalMatrix<T>::zeros_on(build_pattern({"rows to pattern"}, frame, entries));
    launch_teams(frame.space, {"rows to blocks"}, frame.rows->count(),
                 detail::CopyFromRows<detail::Element<T>>{entries, detail::elements(rows.values),
                                                          matrix.pattern.view(),
                                                          detail::elements(matrix.values.data())});
    synchronize();
    return matrix;
  });
  const BlockMatrix<T> whole(layout.general(), detail::deliver(layout, given, Transpose::no));
  return {layout, detail::local_on(layout, whole)};
}

#define LATKO_INSTANTIATE(T)                                                   \
  template void copy_to_rows(const CompressedRows<T>&, const BlockMatrix<T>&); \
  template BlockMatrix<T> assemble_from_rows(const BlockLayout&, const CompressedRows<const T>&);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
