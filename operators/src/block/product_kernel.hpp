// The numeric phase of the block-sparse multiply.
#pragma once

#include "product_search.hpp"

namespace latko::detail {

/// c = factor × left × right, or c += that, on the blocks that c has.
template <class T>
void multiply_blocks(const LocalMatrix<T>& c, const ProductIndex& index, const T* left,
                     const T* right, double factor, bool adds, double flops);

}  // namespace latko::detail
