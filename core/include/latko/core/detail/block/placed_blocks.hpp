// Blocks that know where they lie in the whole matrix, inside kernels.
#pragma once

#include <latko/core/detail/block/block_element.hpp>

namespace latko::detail {

template <class E>
struct PlacedBlocks : BlockView<E> {
  const std::int64_t* first_row;  ///< of each block row
  const std::int64_t* first_column;

  /// The element of a block's row r that lies on the diagonal of the matrix, if there is one.
  LATKO_INLINE E* on_diagonal(std::int64_t block, int r) const {
    const int i = this->row[block];
    const int j = this->column[block];
    const std::int64_t c = first_row[i] + r - first_column[j];
    if (c < 0 || c >= this->column_size[j]) return nullptr;
    return this->values + this->offset[block] + r + c * this->row_size[i];
  }
};

template <class T>
PlacedBlocks<Element<T>> placed(const LocalMatrix<T>& matrix) {
  const Pattern& pattern = matrix.pattern;
  return {view_of(matrix), pattern.rows->view(pattern.space).start,
          pattern.columns->view(pattern.space).start};
}

}  // namespace latko::detail
