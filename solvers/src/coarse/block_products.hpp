// The dense algebra of multigrid, on every block of a packed matrix at once.
#pragma once

#include <latko/solvers/detail/coarse/packed.hpp>

namespace latko::detail {

/// For each block b:    out_b = scale Σ_t A_bt† B_s(b,t) + addend_scale addend_b
///
/// A block of A or B has `length` rows, and one of `out` has `rows`, a multiple of 8. A_bt is the
/// t-th group of `rows` columns of A. Without a table, s(b,t) = b. `out` may be the addend.
struct AdjointProducts {
  Columns out;
  Columns a;
  Columns b;
  int first_block;
  int blocks;
  int length;
  int rows;
  int columns;  ///< of B and `out`
  float scale = 1;
  Columns addend = {};
  float addend_scale = 1;
  int terms = 1;
  /// s(b,t) is entry b × kDirections + t. A negative s stands for block ~s of the ghosts.
  const int* sources = nullptr;
  Columns ghosts = {};

  void run(const char* label) const;
};

/// For each block b:    out_b = A_b C_b
///
/// A block of A or `out` has `length` rows, and one of C has `inner`. If C_b is upper triangular,
/// `out` may be A.
struct Combinations {
  Columns out;
  Columns a;
  Columns c;
  int blocks;
  int length;
  int inner;
  int columns;  ///< of C and `out`

  void run(const char* label) const;
};

/// Replaces each square block by its inverse, without pivoting. A block of zeros stays so.
void invert_blocks(const Field<float>& matrices);

/// Replaces each block G = R† R by R⁻¹, which is upper triangular. G is first made a little more
/// positive, so that a singular one gives finite numbers.
void invert_cholesky_factors(const Field<float>& grams);

}  // namespace latko::detail
