// A rank's blocks with their values. Nothing here is collective.
#pragma once

#include <complex>
#include <limits>

#include <latko/core/detail/block/block_pattern.hpp>
#include <latko/core/error.hpp>

/// The types of a matrix's elements.
#define LATKO_FOR_BLOCK_TYPES(X) X(float) X(double) X(std::complex<double>)

namespace latko {

enum class Transpose { no, yes, conjugate };

namespace detail {

template <class T>
inline constexpr bool kIsComplex = std::is_same_v<T, std::complex<double>>;

/// What turns a stored block into its mirror image. It is `no` without a symmetry.
template <class T>
Transpose mirror_of(Symmetry symmetry) {
  if (symmetry == Symmetry::general) return Transpose::no;
  return kIsComplex<T> && symmetry == Symmetry::hermitian ? Transpose::conjugate : Transpose::yes;
}

/// Throws unless a matrix keeps its symmetry when it is scaled by this.
template <class T>
void require_factor(const BlockLayout& layout, T factor) {
  require(layout.symmetry() != Symmetry::hermitian || std::imag(factor) == 0,
          "a matrix that is stored as Hermitian takes only real factors; store it as general");
}

template <class T>
inline constexpr double kRounding = std::numeric_limits<decltype(std::abs(T{}))>::epsilon();

/// Keeps an argument out of type deduction, so that a plain 1.0 can scale any matrix.
template <class T>
using Factor = std::common_type_t<T>;

template <class T>
struct LocalMatrix {
  Pattern pattern;
  Pooled<T> values;

  /// With arbitrary values.
  static LocalMatrix on(const Pattern& pattern) {
    return {pattern, pattern.space.array<T>("block values", pattern.values)};
  }

  static LocalMatrix zeros_on(const Pattern& pattern) {
    LocalMatrix matrix = on(pattern);
    set_zero_bytes(pattern.space, matrix.values.data(), pattern.values * sizeof(T));
    return matrix;
  }

  /// Itself if it is there already, and else a copy.
  LocalMatrix in(const Workspace& space) const {
    if (space.memory() == pattern.space.memory()) return *this;
    return {copy_in(space, pattern),
            space.copy_of("block values", values.data(), pattern.values, pattern.space.memory())};
  }
};

template <class T>
struct Scatter {
  T factor = 1;
  Transpose op = Transpose::no;
  bool adds = false;
};

/// Puts each listed block into the target's block of the same row and column, if it has one. With a
/// transposition, the list names the places in the target.
template <class T>
void scatter(const LocalMatrix<T>& target, const BlockListView& list, const T* values,
             const Scatter<T>& how = {});

/// Block b of the target is block `source[b]` of the matrix.
template <class T>
void gather(T* target, const BlockListView& list, const std::int64_t* source,
            const LocalMatrix<T>& matrix);

template <class T>
LocalMatrix<T> part_of(const LocalMatrix<T>& matrix, const Selection& selection) {
  if (selection.pattern.blocks == matrix.pattern.blocks) return matrix;
  auto part = LocalMatrix<T>::on(selection.pattern);
  gather(part.values.data(), selection.pattern.list(), selection.source.data(), matrix);
  return part;
}

/// target = factor × source, value by value. They may be the same.
template <class T>
void scale_values(const LocalMatrix<T>& target, Factor<T> factor, const LocalMatrix<T>& source);

/// factor × matrix on a pattern, with zeros in its other blocks. It is always a new array.
template <class T>
LocalMatrix<T> spread_over(const Pattern& pattern, Factor<T> factor, const LocalMatrix<T>& matrix) {
  if (pattern.is(matrix.pattern)) {
    auto result = LocalMatrix<T>::on(pattern);
    scale_values(result, factor, matrix);
    return result;
  }
  auto result = LocalMatrix<T>::zeros_on(pattern);
  scatter(result, matrix.pattern.list(), matrix.values.data(), {factor});
  return result;
}

/// α a + β b on a pattern. A block that one of them lacks counts as zeros.
template <class T>
LocalMatrix<T> combined_on(const Pattern& pattern, Factor<T> alpha, const LocalMatrix<T>& a,
                           Factor<T> beta, const LocalMatrix<T>& b);

/// In each block on the diagonal of a triangle, sets the lower half to the upper one's mirror
/// image.
template <class T>
void mirror_diagonal_blocks(const LocalMatrix<T>& triangle, Transpose mirror);

/// The Frobenius norm of each block.
template <class T>
Pooled<double> block_norms(const LocalMatrix<T>& matrix);

/// Without the blocks whose norm is under the threshold.
template <class T>
LocalMatrix<T> filtered(const LocalMatrix<T>& matrix, double threshold);

}  // namespace detail
}  // namespace latko
