#pragma once

#include <latko/solvers/density.hpp>

namespace latko::detail {

template <class T>
struct InverseRoot : MatrixFunction<T> {
  /// Of S, from the number of iterations. It is a few times too high.
  double condition = 1;
};

/// As `inverse_square_root`, for a Hermitian S and a filter that have been checked. It scales `s`
/// in place.
template <class T>
InverseRoot<T> inverse_root_of(BlockMatrix<T> s, double filter);

}  // namespace latko::detail
