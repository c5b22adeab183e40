// Functions of Hermitian block-sparse matrices, made of multiplies. Each stops by itself at the
// accuracy that its filter allows, and its result has the layout of its argument. Each throws an
// InputError if the matrix is not Hermitian to rounding. All is collective.
#pragma once

#include <functional>

#include <latko/operators/block_algebra.hpp>
#include <latko/operators/block_multiply.hpp>

namespace latko {

/// The filters here apply to matrices scaled to a spectrum within [−1, 1]. One below the rounding
/// error of the elements is raised to it, as nothing would stay sparse.
inline constexpr double kUsualDensityFilter = 1e-12;

struct FunctionProgress {
  const char* stage;
  int iteration;
  double error;  ///< what the stage drives to zero; 0 if it has no such number
};

struct FunctionOptions {
  double filter = kUsualDensityFilter;
  /// If not 0, the relative error that is enough and that the result must have. An iteration stops
  /// there, and a series ends there. If it is out of reach, that is an error.
  double tolerance = 0;
  /// Called on every rank in each iteration.
  std::function<void(const FunctionProgress&)> progress = {};
};

template <class T>
struct MatrixFunction {
  BlockMatrix<T> matrix;
  int iterations = 0;
  double error = 0;  ///< a Frobenius norm; see each function
  /// Its flops are those of the tiles, with their zeros.
  MultiplyReport work = {};
};

// These four share the Newton-Schulz iteration. They throw an InputError if the matrix is singular,
// or too ill-conditioned for the precision. The roots need a positive definite one.

/// The error is ‖1 − A⁻¹ A‖.
template <class T>
MatrixFunction<T> inverse(const BlockMatrix<T>& matrix, const FunctionOptions& options = {});
/// The error of both roots is ‖1 − A^(−1/2) A^(1/2)‖.
template <class T>
MatrixFunction<T> square_root(const BlockMatrix<T>& matrix, const FunctionOptions& options = {});
template <class T>
MatrixFunction<T> inverse_square_root(const BlockMatrix<T>& matrix, const FunctionOptions& options);
/// The error is ‖1 − sign(A)²‖.
template <class T>
MatrixFunction<T> sign(const BlockMatrix<T>& matrix, const FunctionOptions& options = {});

template <class T>
MatrixFunction<T> inverse_square_root(const BlockMatrix<T>& overlap,
                                      double filter = kUsualDensityFilter) {
  return inverse_square_root(overlap, FunctionOptions{filter});
}

// These are series, which have no residual: their `error` is 0.

/// By a short Chebyshev series and repeated squaring.
template <class T>
MatrixFunction<T> exponential(const BlockMatrix<T>& matrix, const FunctionOptions& options = {});

inline constexpr int kMostChebyshevTerms = 16385;

/// Σ c[k] T_k(X), where X is the matrix with `bounds` mapped to [−1, 1]. They must hold its
/// spectrum. c[0] is not halved.
template <class T>
MatrixFunction<T> chebyshev_series(const BlockMatrix<T>& matrix,
                                   const std::vector<double>& coefficients,
                                   const SpectralBounds& bounds,
                                   const FunctionOptions& options = {});

/// f(A), by a Chebyshev series of as many terms as the filter calls for. f must be smooth between
/// the `lanczos_bounds` of A, and the same on all ranks.
template <class T>
MatrixFunction<T> chebyshev_expansion(const BlockMatrix<T>& matrix,
                                      const std::function<double(double)>& f,
                                      const FunctionOptions& options = {});

}  // namespace latko
