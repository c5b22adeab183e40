#pragma once

#include <latko/core/block_matrix.hpp>

namespace latko::detail {

/// Dense vectors that lie end to end, of which each rank has a whole copy on its device. Copies of
/// this share the values. All is collective.
template <class T>
class DenseVectors {
 public:
  /// Of zeros.
  DenseVectors(BlockGrid grid, std::int64_t length);
  /// A copy from the host. It throws an InputError that calls them `name` if their length is wrong.
  DenseVectors(BlockGrid grid, std::int64_t length, const std::vector<T>& values, const char* name);

  T* data() const { return values_.data(); }

  /// The sum of what the ranks have, on the host.
  std::vector<T> summed_over_ranks() const;

  /// Sets them to real numbers in (−1, 1) that depend only on their place.
  void fill_with_noise() const;

  /// Sets them to this rank's part of factor × A x, for `count` vectors and a whole matrix.
  void set_to_own_product(const LocalMatrix<T>& a, const DenseVectors& x, int count = 1,
                          double factor = 1) const;
  /// The same with the parts of all ranks. If there are several, their sum passes through the host.
  void set_to_product(const LocalMatrix<T>& a, const DenseVectors& x, double factor = 1) const;

  /// Sets them, y, to α y + β x. Returns Re z† y.
  double combine(double alpha, double beta, const DenseVectors& x, const DenseVectors& z) const;

 private:
  BlockGrid grid_;
  std::int64_t length_;
  Pooled<T> values_;
};

}  // namespace latko::detail
