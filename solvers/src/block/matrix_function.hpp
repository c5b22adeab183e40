// What the matrix functions share: the checks of their input and results, and the two iterations.
#pragma once

#include <algorithm>
#include <limits>

#include <latko/comms/block_assembly.hpp>
#include <latko/operators/block_algebra.hpp>
#include <latko/solvers/density.hpp>

namespace latko::detail {

template <class T>
double effective_filter(double filter) {
  require(filter >= 0 && filter < 0.01, "the filter must be at least 0 and under 0.01, not {}",
          filter);
  return std::max(filter, kRounding<T>);
}

/// The filter of steps whose errors can grow by the overlap's condition. The estimate of that is
/// high, and few errors grow by all of it.
template <class T>
double inner_filter(double filter, double condition) {
  return effective_filter<T>(filter / std::max(1.0, 0.1 * condition));
}

/// The least fraction of a spectrum's width that stands out from the noise of the filter.
inline double resolution_of(double filter) { return 10 * filter; }

/// The relative error that a result may have.
template <class T>
double allowed_error(double filter) {
  return std::clamp(50 * filter, std::is_same_v<T, float> ? 1e-3 : 1e-6, 0.05);
}

/// Throws if rounding alone, times the overlap's condition, would be more than that.
template <class T>
void require_digits_for(double condition, double filter) {
  require(0.1 * condition * kRounding<T> <= allowed_error<T>(filter),
          "the overlap matrix has a condition of about {:.1g}, which leaves too few digits; remove "
          "nearly dependent basis functions{}",
          condition, std::is_same_v<T, float> ? ", or take double precision" : "");
}

/// M = (M + M†) / 2, which is Hermitian to the last bit.
template <class T>
void make_hermitian(BlockMatrix<T>& matrix) {
  add(0.5, matrix, 0.5, redistributed(matrix, matrix.layout(), Transpose::conjugate));
}

/// (M + M†) / 2. Throws unless that differs from M in no more than the last half of the digits.
template <class T>
BlockMatrix<T> hermitian_part(const char* name, const BlockMatrix<T>& matrix) {
  const BlockLayout& layout = matrix.layout();
  require(layout.block_rows().sizes == layout.block_columns().sizes,
          "{} must be square, with the same blocks for rows and columns, but is {}", name,
          describe(layout));
  const double norm = frobenius_norm(matrix);
  require(std::isfinite(norm), "{} holds a value that is too large or not a number", name);
  BlockMatrix<T> part = redistributed(matrix, layout, Transpose::conjugate);
  add(-0.5, part, 0.5, matrix);
  const double defect = frobenius_norm(part);
  require(defect <= std::sqrt(kRounding<T>) * norm,
          "{} is not {}: the part that changes sign is {:.2g} of its norm; if only one triangle is "
          "given, declare it as that",
          name, kIsComplex<T> ? "Hermitian" : "symmetric", defect / norm);
  add(-1, part, 1, matrix);
  return part;
}

template <class T>
struct InverseRoot : MatrixFunction<T> {
  /// Of S, from the number of iterations. It is a few times too high.
  double condition = 1;
};

/// As `inverse_square_root`, for a Hermitian S and a filter that have been checked.
template <class T>
InverseRoot<T> inverse_root_of(BlockMatrix<T> s, double filter);

/// The projector on the lowest states of a Hermitian matrix, whose energies are in this `unit`. Its
/// error is ‖X² − X‖. Throws an InputError if the filter resolves no gap above those states.
template <class T>
MatrixFunction<T> project_on_lowest(BlockMatrix<T> x, std::int64_t occupied, double filter,
                                    double unit);

}  // namespace latko::detail
