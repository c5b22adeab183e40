// Functions of Hermitian block-sparse matrices, made of multiplies. Each stops by itself at the
// accuracy that its filter allows. All is collective.
#pragma once

#include <latko/operators/block_multiply.hpp>

namespace latko {

/// The filters here apply to matrices scaled to a spectrum within [0, 1]. One below the rounding
/// error of the elements is raised to it, as nothing would stay sparse.
inline constexpr double kUsualDensityFilter = 1e-12;

template <class T>
struct MatrixFunction {
  BlockMatrix<T> matrix;
  int iterations = 0;
  double error = 0;  ///< a Frobenius norm; see each function
  MultiplyReport work = {};
};

/// S^(−1/2), by the coupled Newton-Schulz iteration for it and S^(1/2). The error is that of their
/// product. Throws an InputError unless S is Hermitian to rounding, positive, and well enough
/// conditioned for the precision.
template <class T>
MatrixFunction<T> inverse_square_root(const BlockMatrix<T>& overlap,
                                      double filter = kUsualDensityFilter);

template <class T>
struct Density : MatrixFunction<T> {
  int overlap_iterations = 0;
  double trace = 0;   ///< of P S
  double energy = 0;  ///< the trace of P H, with no factor for spin
};

/// P = C C†, over the `occupied` lowest solutions of H C = S C E with C† S C = 1, by second-order
/// spectral projection. P is Hermitian, and the error is ‖P S P − P‖. Throws an InputError if no
/// gap separates those solutions from the rest, if H is not Hermitian, or if S is too
/// ill-conditioned for the precision.
template <class T>
Density<T> density_matrix(const BlockMatrix<T>& hamiltonian, const BlockMatrix<T>& overlap,
                          std::int64_t occupied, double filter = kUsualDensityFilter);

/// The same for S = 1.
template <class T>
Density<T> density_matrix(const BlockMatrix<T>& hamiltonian, std::int64_t occupied,
                          double filter = kUsualDensityFilter);

}  // namespace latko
