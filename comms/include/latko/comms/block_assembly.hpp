// Makes block-sparse matrices from blocks that any rank gives, and moves them between layouts. All
// of it is collective.
#pragma once

#include <latko/core/block_matrix.hpp>
#include <latko/core/error.hpp>

namespace latko {

/// Other than `general`, each block off the diagonal also stands for its mirror image, which must
/// not be given. Blocks on the diagonal are given whole.
enum class Symmetry { general, symmetric, hermitian };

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

/// Any rank may give any blocks, but each block is given once. Without values, they are zeros.
template <class T>
BlockMatrix<T> assemble(const BlockLayout& layout, const BlockArrays<T>& blocks,
                        Symmetry symmetry = Symmetry::general);

template <class T>
BlockMatrix<T> assemble(const BlockLayout& layout, const BlockList<T>& blocks,
                        Symmetry symmetry = Symmetry::general) {
  layout.grid().communicator().agree([&] {
    detail::require(blocks.rows.size() == blocks.columns.size(),
                    "the list has {} block rows, but {} block columns", blocks.rows.size(),
                    blocks.columns.size());
  });
  return assemble(
      layout,
      BlockArrays<T>{static_cast<std::int64_t>(blocks.rows.size()), blocks.rows.data(),
                     blocks.columns.data(), static_cast<std::int64_t>(blocks.values.size()),
                     blocks.values.data()},
      symmetry);
}

/// op(matrix) on a layout that has its blocks, and any owners. Nothing passes through the host, but
/// for the staging of messages.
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

/// Sends the blocks of op(part) to their owners, whichever rank has them now.
template <class T>
LocalMatrix<T> deliver(const BlockLayout& layout, const LocalMatrix<T>& part, Transpose op);

}  // namespace detail
}  // namespace latko
