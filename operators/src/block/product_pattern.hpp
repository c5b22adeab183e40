// The symbolic phase of the block-sparse multiply.
#pragma once

#include <latko/comms/detail/block/block_panels.hpp>

namespace latko::detail {

template <class T>
inline constexpr int kFlopsOfMultiplyAdd = kIsComplex<T> ? 8 : 2;

struct ProductPattern {
  Pattern pattern;
  /// For each block row, the least product of two norms that counts. None without a filter.
  Pooled<double> thresholds;
  /// Of this rank, as [class of m][class of k][class of n].
  std::vector<double> multiply_adds;
};

/// The blocks of `start`, and unless `keep` is set those of left × right too, or of its
/// upper triangle.
ProductPattern product_pattern(const NormedPattern& left, const NormedPattern& right,
                               const Pattern& start, double filter, bool keep, bool is_triangle);

/// The one test of the filter, for both phases. A NaN passes it.
LATKO_INLINE bool is_negligible(double left_norm, double right_norm, double threshold) {
  return left_norm * right_norm < threshold;
}

}  // namespace latko::detail
