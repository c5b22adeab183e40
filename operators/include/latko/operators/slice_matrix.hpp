#pragma once

#include <latko/operators/hop/epilogue.hpp>
#include <latko/operators/linear_operator.hpp>

namespace latko {

inline constexpr int kMostSlices = 48;

/// A real matrix along the fifth dimension for each chirality, the same on every site:
///
///     y_s = Σ_t (plus[s][t] P+ + minus[s][t] P−) ψ_t
struct SliceCoefficients {
  int rows = 0;
  int columns = 0;
  std::vector<double> plus;  ///< row after row
  std::vector<double> minus;
};

/// Those coefficients on the device, for spinor sets stored as T.
template <class T>
class SliceMatrix {
 public:
  SliceMatrix(const Communicator& communicator, const SliceCoefficients& coefficients);

  /// `out` and `in` are on the same sites, and must not overlap.
  void apply(const Field<T>& out, const Field<T>& in, Dagger dagger = Dagger::no,
             const Epilogue<T>& epilogue = {}) const;

  int rows() const { return rows_; }
  int columns() const { return columns_; }

  /// For kernels: [chirality][t][s], with kMostSlices entries for each t.
  const RealOf<T>* table(Dagger dagger) const;

 private:
  int rows_;
  int columns_;
  detail::Buffer tables_;
};

}  // namespace latko
