// A rank's blocks, as kernels see them.
#pragma once

#include <cstdint>

#include <latko/core/device/macros.hpp>

namespace latko {

/// Block CSR with global block indices: it has a row for every block row of the matrix, and those
/// of other ranks are empty. The blocks of a row are in the order of their columns.
struct BlockPatternView {
  std::int64_t blocks;
  const std::int64_t* row_start;  ///< the first block of each block row, and then `blocks`
  const int* row;                 ///< of each block
  const int* column;
  const std::int64_t* offset;  ///< the first value of each block, and then the number of values
  const int* row_size;         ///< of each block row
  const int* column_size;

  /// The index of a block, or −1 if it is not stored here.
  LATKO_INLINE std::int64_t find(int block_row, int block_column) const {
    std::int64_t low = row_start[block_row];
    const std::int64_t end = row_start[block_row + 1];
    for (std::int64_t high = end; low < high;) {
      const std::int64_t middle = (low + high) / 2;
      if (column[middle] < block_column) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < end && column[low] == block_column ? low : -1;
  }
};

/// Element (r, c) of block b is `values[offset[b] + r + c * row_size[row[b]]]`.
template <class T>
struct BlockView : BlockPatternView {
  T* values;
};

}  // namespace latko
