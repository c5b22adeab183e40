// What else can be done with block-sparse matrices. All is collective, and runs on the device. Sums
// are in double precision and in a fixed order. Two matrices need the same block sizes, but may
// have other owners.
#pragma once

#include <latko/core/block_matrix.hpp>

namespace latko {

template <class T>
using BlockSum = std::conditional_t<detail::kIsComplex<T>, T, double>;

/// The layout must have the same block sizes for rows and columns.
template <class T>
BlockMatrix<T> identity(const BlockLayout& layout);

/// A = α A + β B, with the blocks of either.
template <class T>
void add(detail::Factor<T> alpha, BlockMatrix<T>& a, detail::Factor<T> beta,
         const BlockMatrix<T>& b);

template <class T>
void scale(BlockMatrix<T>& matrix, detail::Factor<T> factor);

/// Drops the blocks whose Frobenius norm is under the threshold.
template <class T>
void filter(BlockMatrix<T>& matrix, double threshold);

/// Of a square matrix, whose rows and columns may be cut differently.
template <class T>
BlockSum<T> trace(const BlockMatrix<T>& matrix);

template <class T>
double frobenius_norm(const BlockMatrix<T>& matrix);

/// tr(A† B)
template <class T>
BlockSum<T> dot(const BlockMatrix<T>& a, const BlockMatrix<T>& b);

struct SpectralBounds {
  double low;
  double high;
};

/// Gershgorin's bounds for a Hermitian matrix. It copies two numbers for each row to the host.
template <class T>
SpectralBounds spectral_bounds(const BlockMatrix<T>& matrix);

}  // namespace latko
