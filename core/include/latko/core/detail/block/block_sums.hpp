// Sums over the blocks of all ranks, in double precision and in a fixed order. All is collective.
#pragma once

#include <latko/core/block_matrix.hpp>

namespace latko::detail {

/// tr(A† B), for two matrices with the same owners and the same `mirror_of`.
template <class T>
std::complex<double> dot_of(const BlockGrid& grid, const LocalMatrix<T>& a, const LocalMatrix<T>& b,
                            Transpose mirror);

/// The Frobenius norm. With a `mirror`, it is that of the matrix of which this is a triangle.
template <class T>
double norm_of(const BlockGrid& grid, const LocalMatrix<T>& a, Transpose mirror = Transpose::no);

/// ‖A − B‖ for two matrices with the same owners. With a `mirror`, it reads only their upper
/// triangles.
template <class T>
double distance_of(const BlockGrid& grid, const LocalMatrix<T>& a, const LocalMatrix<T>& b,
                   Transpose mirror);

template <class T>
std::complex<double> trace_of(const BlockGrid& grid, const LocalMatrix<T>& matrix);

}  // namespace latko::detail
