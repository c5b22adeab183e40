// C = α op(A) op(B) + β C for block-sparse matrices. docs/block-sparse.md explains the method.
//
// The three may have any owners, and C may be A or B. The result is the same bit for bit from run
// to run, for any number of threads. If an error is thrown, C is as it was; only if memory runs out
// with β = 0 may it be left empty. All is collective.
//
// If C is stored with a symmetry, only its upper triangle is computed. The caller then vouches that
// the product has that symmetry.
#pragma once

#include <latko/core/block_matrix.hpp>
#include <latko/core/profile.hpp>

namespace latko {

struct MultiplyOptions {
  Transpose a = Transpose::no;
  Transpose b = Transpose::no;
  /// A product of two blocks is skipped if |α| times their norms is less than this over the number
  /// of blocks in the row of op(A). Blocks of the result whose norm is less than this are dropped.
  double filter = 0;
  /// Compute only the blocks that C has, and drop none.
  bool keep_pattern = false;
  /// Neighbouring small blocks are multiplied as tiles of up to this side. By default latko groups
  /// them where that is faster, and with 1 it never does. A plan never does.
  int tile = 0;
};

/// The work on products of m × k and k × n blocks.
struct ShapeFlops {
  int m;
  int n;
  int k;
  double flops;
};

struct MultiplyReport {
  bool ran_on_gpu = false;
  /// Of all ranks, without skipped products. A complex multiply-add counts as 8. The zeros in tiles
  /// do not count; if products of tiles are skipped, those of blocks are taken to be in proportion.
  double flops = 0;
  /// Where an axis has over 32 sizes, neighbouring ones are counted under their largest.
  std::vector<ShapeFlops> shapes = {};
  // Of this rank:
  CopyProfile host_to_device = {};
  CopyProfile device_to_host = {};
  /// The largest side of the tiles, or 1 if the blocks were multiplied as they are.
  int tile = 1;

  MultiplyReport& operator+=(const MultiplyReport& other);
};

/// With β = 0, the values of C are not read.
template <class T>
MultiplyReport multiply(detail::Factor<T> alpha, const BlockMatrix<T>& a, const BlockMatrix<T>& b,
                        detail::Factor<T> beta, BlockMatrix<T>& c,
                        const MultiplyOptions& options = {});

/// The layout that op(A) op(B) takes with the least movement.
BlockLayout product_layout(const BlockLayout& a, const BlockLayout& b,
                           const MultiplyOptions& options = {});

namespace detail {
class ProductPlan;
}

/// The symbolic phase of an unfiltered multiply, which holds while A and B keep their patterns. The
/// result has the blocks of the product and those that C has now.
template <class T>
class MultiplyPlan {
 public:
  MultiplyPlan(const BlockMatrix<T>& a, const BlockMatrix<T>& b, const BlockMatrix<T>& c,
               const MultiplyOptions& options = {});

  /// The numeric phase. From the second call on it works in place, unless C is A or B; an error may
  /// then leave C half done. It throws if a pattern has changed.
  MultiplyReport apply(T alpha, const BlockMatrix<T>& a, const BlockMatrix<T>& b, T beta,
                       BlockMatrix<T>& c) const;

 private:
  std::shared_ptr<const detail::ProductPlan> plan_;
};

}  // namespace latko
