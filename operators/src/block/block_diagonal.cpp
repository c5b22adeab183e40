// The diagonal of a matrix.

#include <latko/operators/block_algebra.hpp>

#include <latko/core/detail/block/pattern_builder.hpp>
#include <latko/core/detail/block/placed_blocks.hpp>
#include <latko/operators/detail/block/dense_vectors.hpp>

namespace latko {
namespace detail {
namespace {

struct ColumnsWithDiagonal {
  BlockPatternView pattern;
  const int* row_owner;
  const int* column_owner;
  int grid_row;
  int grid_column;

  LATKO_INLINE void operator()(ColumnSet& set, const RowTeam& at) const {
    mark_row(set, pattern, at);
    if (at.lane == 0 && row_owner[at.row] == grid_row && column_owner[at.row] == grid_column)
      set.mark(at.row);
  }
};

/// Gives the matrix all blocks on its diagonal.
template <class T>
void complete_diagonal(BlockMatrix<T>& matrix) {
  const BlockLayout layout = matrix.layout();
  const BlockGrid& grid = layout.grid();
  require_square_blocks(layout, "a matrix whose diagonal is set");
  matrix = {layout, agreed(grid, [&] {
              const LocalMatrix<T>& old = matrix.local();
              const Pattern all = build_pattern(
                  {"unite blocks"}, old.pattern,
                  ColumnsWithDiagonal{
                      old.pattern.view(), layout.row_axis()->view(grid.device()).owner,
                      layout.column_axis()->view(grid.device()).owner, grid.row(), grid.column()},
                  std::nullopt, {&old.pattern});
              return all.is(old.pattern) ? old : spread_over(all, 1, old);
            })};
}

enum class OnDiagonal { get, set, shift };

template <class E>
struct VisitDiagonal {
  PlacedBlocks<E> of;
  OnDiagonal task;
  E* vector;
  E shift;

  LATKO_INLINE void operator()(std::int64_t block, int lane) const {
    for (int r = lane; r < of.row_size[of.row[block]]; r += kTeamSize) {
      E* element = of.on_diagonal(block, r);
      if (element == nullptr) continue;
      const std::int64_t i = of.first_row[of.row[block]] + r;
      if (task == OnDiagonal::get) {
        vector[i] = *element;
      } else {
        *element = task == OnDiagonal::set ? vector[i] : *element + shift;
      }
    }
  }
};

template <class T>
void visit_diagonal(const LocalMatrix<T>& matrix, OnDiagonal task, T* vector, T shift = 0) {
  launch_teams(matrix.pattern.space, {"block diagonal"}, matrix.pattern.blocks,
               VisitDiagonal<Element<T>>{placed(matrix), task, elements(vector), shift});
}

}  // namespace
}  // namespace detail

template <class T>
BlockMatrix<T> identity(const BlockLayout& layout) {
  detail::require_square_blocks(layout, "the identity");
  BlockMatrix<T> result(layout);
  shift_diagonal(result, 1);
  return result;
}

template <class T>
std::vector<T> diagonal(const BlockMatrix<T>& matrix) {
  detail::require_square(matrix.layout(), "the diagonal");
  const detail::DenseVectors<T> own(matrix.layout().grid(), matrix.layout().rows());
  detail::visit_diagonal(matrix.local(), detail::OnDiagonal::get, own.data());
  return own.summed_over_ranks();
}

template <class T>
void set_diagonal(BlockMatrix<T>& matrix, const std::vector<T>& values) {
  const BlockLayout layout = matrix.layout();
  const detail::DenseVectors<T> given(layout.grid(), layout.rows(), values, "the diagonal");
  layout.grid().communicator().agree([&] {
    detail::require(layout.symmetry() != Symmetry::hermitian ||
                        std::all_of(values.begin(), values.end(),
                                    [](T value) { return std::imag(value) == 0; }),
                    "the diagonal of a Hermitian matrix must be real");
  });
  detail::complete_diagonal(matrix);
  detail::visit_diagonal(matrix.local_to_change(), detail::OnDiagonal::set, given.data());
}

template <class T>
void shift_diagonal(BlockMatrix<T>& matrix, detail::Factor<T> shift) {
  detail::require_factor(matrix.layout(), shift);
  detail::complete_diagonal(matrix);
  detail::visit_diagonal<T>(matrix.local_to_change(), detail::OnDiagonal::shift, nullptr, shift);
}

template <class T>
BlockMatrix<T> block_diagonal(const BlockMatrix<T>& matrix) {
  const BlockLayout& layout = matrix.layout();
  detail::require_square_blocks(layout, "a matrix with blocks on its diagonal");
  return {layout, detail::agreed(layout.grid(), [&] {
            return spread_over(select_band(matrix.local().pattern, 0, 0).pattern, 1,
                               matrix.local());
          })};
}

#define LATKO_INSTANTIATE(T)                                          \
  template BlockMatrix<T> identity(const BlockLayout&);               \
  template std::vector<T> diagonal(const BlockMatrix<T>&);            \
  template void set_diagonal(BlockMatrix<T>&, const std::vector<T>&); \
  template void shift_diagonal(BlockMatrix<T>&, detail::Factor<T>);   \
  template BlockMatrix<T> block_diagonal(const BlockMatrix<T>&);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
