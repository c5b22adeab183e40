// Multiplies matrices of small blocks as matrices of tiles. All is collective.
#pragma once

#include <latko/operators/block_multiply.hpp>

namespace latko::detail {

/// A factor, without its values.
struct Operand {
  BlockLayout layout;
  Pattern pattern;
  bool is_transposed;

  template <class T>
  Operand(const BlockMatrix<T>& matrix, Transpose op)
      : layout(matrix.layout()),
        pattern(matrix.local().pattern),
        is_transposed(op != Transpose::no) {}
};

/// The side of the tiles on which the product is fastest, or 1 for the blocks themselves. `c`
/// is null if it is not read.
int tile_for_product(const Operand& a, const Operand& b, const Operand* c,
                     const MultiplyOptions& options);

/// As `multiply`, for arguments that have been checked.
template <class T>
MultiplyReport multiply_as_tiles(int side, T alpha, const BlockMatrix<T>& a,
                                 const BlockMatrix<T>& b, T beta, BlockMatrix<T>& c,
                                 const MultiplyOptions& options);

}  // namespace latko::detail
