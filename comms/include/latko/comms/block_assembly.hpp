// Makes block-sparse matrices from blocks that any rank gives, and moves them between layouts. All
// of it is collective.
#pragma once

#include <latko/core/block_matrix.hpp>
#include <latko/core/error.hpp>

namespace latko {

/// A BlockList in the application's own arrays, which are all on the device or all on the host.
template <class T>
struct BlockArrays {
  std::int64_t blocks = 0;
  const int* rows = nullptr;
  const int* columns = nullptr;
  std::int64_t value_count = 0;  ///< or 0, for blocks of zeros
  const T* values = nullptr;
  bool on_device = false;
};

/// Any rank may give any blocks, but each block is given once. Without values, they are zeros. If
/// the list or the layout has a symmetry, a block's mirror image must not be given as well.
template <class T>
BlockMatrix<T> assemble(const BlockLayout& layout, const BlockArrays<T>& blocks,
                        Symmetry symmetry = Symmetry::general);

template <class T>
BlockMatrix<T> assemble(const BlockLayout& layout, const BlockList<T>& blocks,
                        Symmetry symmetry = Symmetry::general);

/// op(matrix) on a layout that has its blocks, and any owners. Nothing passes through the host, but
/// for the staging of messages. If the layout has a symmetry that the matrix is not stored with, it
/// throws unless the values have it to half their digits, and averages out the rest.
template <class T>
BlockMatrix<T> redistributed(const BlockMatrix<T>& matrix, const BlockLayout& layout,
                             Transpose op = Transpose::no);

template <class T>
BlockMatrix<T> transposed(const BlockMatrix<T>& matrix, Transpose op = Transpose::yes) {
  return redistributed(matrix, op == Transpose::no ? matrix.layout() : matrix.layout().transposed(),
                       op);
}

namespace detail {

/// This rank's part of `redistributed`. It shares the matrix's arrays if nothing has to move.
template <class T>
LocalMatrix<T> local_on(const BlockLayout& layout, const BlockMatrix<T>& matrix,
                        Transpose op = Transpose::no);

/// What becomes of a block that several ranks give.
enum class Repeats { refused, added };

/// Sends the blocks of op(part) to their owners, whichever rank has them now.
template <class T>
LocalMatrix<T> deliver(const BlockLayout& layout, const LocalMatrix<T>& part, Transpose op,
                       Repeats repeats = Repeats::refused);

/// The same for a pattern, of which each block is kept once.
Pattern deliver(const BlockLayout& layout, const Pattern& part);

/// The given blocks as a matrix, whoever owns them. It is not collective.
template <class T>
LocalMatrix<T> sorted_blocks(const BlockLayout& layout, const BlockArrays<T>& given);

template <class T>
BlockArrays<T> arrays_of(const BlockList<T>& list) {
  require(list.rows.size() == list.columns.size(),
          "the list has {} block rows, but {} block columns", list.rows.size(),
          list.columns.size());
  return {static_cast<std::int64_t>(list.rows.size()), list.rows.data(), list.columns.data(),
          static_cast<std::int64_t>(list.values.size()), list.values.data()};
}

}  // namespace detail
}  // namespace latko
