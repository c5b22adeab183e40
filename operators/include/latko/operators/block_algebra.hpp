// What else can be done with block-sparse matrices. All is collective, and runs on the device. Sums
// are in double precision and in a fixed order. Two matrices need the same block sizes, but may
// have other owners and another symmetry. A matrix that is changed keeps its layout, so what is
// brought into one with a symmetry must have that symmetry. After an error it is as it was.
//
// A vector is a std::vector with an entry for each row or column, and is the same on all ranks.
#pragma once

#include <latko/core/block_matrix.hpp>

namespace latko {

template <class T>
using BlockSum = std::conditional_t<detail::kIsComplex<T>, T, double>;
using ComplexBlockMatrix = BlockMatrix<std::complex<double>>;

/// The layout must have the same block sizes for rows and columns.
template <class T>
BlockMatrix<T> identity(const BlockLayout& layout);

struct CopyOptions {
  Transpose op = Transpose::no;
  /// The target keeps its blocks, with zeros in those that the source lacks.
  bool keep_pattern = false;
};

/// target = op(source)
template <class T>
void copy(BlockMatrix<T>& target, const BlockMatrix<T>& source, const CopyOptions& options = {});

/// With elements of another type: real ones as complex, or in the other precision.
template <class To, class From>
BlockMatrix<To> converted(const BlockMatrix<From>& matrix);
BlockMatrix<double> real_part(const ComplexBlockMatrix& matrix);
/// It has no symmetry.
BlockMatrix<double> imaginary_part(const ComplexBlockMatrix& matrix);

/// α A + β B, with the blocks of either, on the layout of A.
template <class T>
BlockMatrix<T> combination(detail::Factor<T> alpha, const BlockMatrix<T>& a, detail::Factor<T> beta,
                           const BlockMatrix<T>& b);

/// A = α A + β B, with the blocks of either.
template <class T>
void add(detail::Factor<T> alpha, BlockMatrix<T>& a, detail::Factor<T> beta,
         const BlockMatrix<T>& b) {
  a = combination(alpha, a, beta, b);
}

/// The same for a real B, as in H(k) = Σ exp(i k·R) H(R).
void add(std::complex<double> alpha, ComplexBlockMatrix& a, std::complex<double> beta,
         const BlockMatrix<double>& b);

/// The product element by element, with the blocks that both have. It has the owners of A, and a
/// symmetry only if both have it.
template <class T>
BlockMatrix<T> hadamard_product(const BlockMatrix<T>& a, const BlockMatrix<T>& b);

template <class T>
void scale(BlockMatrix<T>& matrix, detail::Factor<T> factor);

/// A(i, j) becomes left[i] A(i, j) right[j]. An empty vector stands for ones. A matrix with a
/// symmetry needs factors that keep it.
template <class T>
void scale(BlockMatrix<T>& matrix, const std::vector<T>& left, const std::vector<T>& right);

/// Drops the blocks whose Frobenius norm is under the threshold.
template <class T>
void filter(BlockMatrix<T>& matrix, double threshold);

/// Of a square matrix, whose rows and columns may be cut differently.
template <class T>
std::vector<T> diagonal(const BlockMatrix<T>& matrix);

// These three need the same block sizes for rows and columns.

/// It adds the blocks on the diagonal that are missing, as does the next.
template <class T>
void set_diagonal(BlockMatrix<T>& matrix, const std::vector<T>& values);
/// A = A + shift × 1
template <class T>
void shift_diagonal(BlockMatrix<T>& matrix, detail::Factor<T> shift);
/// The stored blocks on the diagonal.
template <class T>
BlockMatrix<T> block_diagonal(const BlockMatrix<T>& matrix);

/// Of a square matrix, whose rows and columns may be cut differently.
template <class T>
BlockSum<T> trace(const BlockMatrix<T>& matrix);

template <class T>
double frobenius_norm(const BlockMatrix<T>& matrix);

/// tr(A† B)
template <class T>
BlockSum<T> dot(const BlockMatrix<T>& a, const BlockMatrix<T>& b);

/// The largest modulus of an element. It is infinite if one is not a number.
template <class T>
double largest_element(const BlockMatrix<T>& matrix);

/// The share of all elements that lie in stored blocks, or in their mirror images.
template <class T>
double occupation(const BlockMatrix<T>& matrix);

/// op(A) x, for `count` vectors that lie end to end.
template <class T>
std::vector<T> multiply_vectors(const BlockMatrix<T>& a, const std::vector<T>& x, int count = 1,
                                Transpose op = Transpose::no);

struct SpectralBounds {
  double low;
  double high;
};

/// Gershgorin's bounds for a Hermitian matrix. It copies two numbers for each row to the host.
/// solvers/spectrum.hpp has tighter ones.
template <class T>
SpectralBounds spectral_bounds(const BlockMatrix<T>& matrix);

}  // namespace latko
