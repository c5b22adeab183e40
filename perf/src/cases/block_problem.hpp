#pragma once

#include <latko/core/block_matrix.hpp>
#include <latko/perf/benchmark.hpp>

namespace latko::detail {

/// The random factors of a benchmark, as formulas that hold on any number of ranks.
class BlockProblem {
 public:
  BlockProblem(const BlockGrid& grid, const BlockBenchSettings& settings,
               const std::vector<int>& pattern);

  const BlockLayout& layout() const { return layout_; }
  const BlockBenchSettings& settings() const { return settings_; }
  int rows() const { return layout_.row_axis()->count(); }

  /// Factor 0 or 1.
  template <class T>
  BlockMatrix<T> factor(int which) const;

  /// The largest relative error in a sample of the product's blocks, by plain loops on the host.
  /// What the filter may cost does not count.
  template <class T>
  double error_of(const BlockMatrix<T>& product) const;

 private:
  std::vector<int> columns_in_row(int which, int row) const;
  std::vector<double> product_block(int row, int column) const;

  BlockBenchSettings settings_;
  BlockLayout layout_;
  double decay_;  // of the logarithm of the norm, from one block to the next
};

}  // namespace latko::detail
