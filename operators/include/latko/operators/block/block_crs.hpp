// Conversion between block-sparse matrices and compressed rows of single elements, on the device.
// The rows and columns are those of the whole matrix, and each rank has a part of the entries.
// crs_matrix.hpp wraps these for Kokkos Kernels.
#pragma once

#include <latko/core/block_matrix.hpp>

namespace latko {

/// Arrays in device memory.
template <class T>
struct CompressedRows {
  std::int64_t entries;
  std::conditional_t<std::is_const_v<T>, const std::int64_t, std::int64_t>*
      row_start;  ///< one for each row, and then `entries`
  std::conditional_t<std::is_const_v<T>, const int, int>* column;
  T* values;
};

/// Fills the arrays with every element of this rank's blocks, each row in the order of its columns.
/// They must have room for `matrix.local_values()` entries.
template <class T>
void copy_to_rows(const CompressedRows<T>& target, const BlockMatrix<T>& matrix);

/// Stores each block that has an entry. A row may be in any order, and entries that repeat are
/// added. Any rank may give any block, but no two ranks parts of the same. Collective.
template <class T>
BlockMatrix<T> assemble_from_rows(const BlockLayout& layout, const CompressedRows<const T>& rows);

}  // namespace latko
