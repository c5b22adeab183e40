// Random block-sparse matrices, and their dense twins.
#pragma once

#include <random>

#include <Eigen/Core>

#include <latko/comms/block_assembly.hpp>

#include "support/checks.hpp"

namespace latko::test {

using Dense = Eigen::MatrixXcd;
using Present = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic>;
using BlockTypes = testing::Types<float, double, std::complex<double>>;

template <class T>
inline constexpr double kBlockTolerance = std::is_same_v<T, float> ? 2e-6 : 4e-15;

/// The whole of a matrix, on every rank.
struct Twin {
  Dense values;
  Present has_block;
};

/// The part of a dense matrix that a block covers.
template <class Matrix>
auto block_of(Matrix& dense, const BlockLayout& layout, int i, int j) {
  // An empty matrix's data is null, to which Eigen would add the offset.
  const bool is_empty = dense.size() == 0;
  return dense.block(is_empty ? 0 : layout.row_axis()->starts()[i],
                     is_empty ? 0 : layout.column_axis()->starts()[j], layout.block_rows().sizes[i],
                     layout.block_columns().sizes[j]);
}

/// Draws the same on all ranks.
class Draw {
 public:
  explicit Draw(unsigned seed) : random_(seed) {}

  int below(int count) { return static_cast<int>(random_() % count); }
  /// Exact in single precision.
  double real() { return below(1 << 21) * 0x1p-20 - 1; }
  Number number(bool is_complex) { return {real(), is_complex ? real() : 0}; }
  template <class T>
  T among(const std::vector<T>& choices) {
    return choices[below(static_cast<int>(choices.size()))];
  }

  BlockGrid grid();
  /// Of one size or mixed, with sizes 0, 1 and over 100 among them.
  std::vector<int> sizes();
  /// With the default owners, random ones, or a single one.
  BlockLayout layout(const BlockGrid& grid, const std::vector<int>& rows,
                     const std::vector<int>& columns);
  /// It has the layout's symmetry.
  Twin twin(const BlockLayout& layout, bool is_complex, double occupancy);
  Twin twin(const BlockLayout& layout, bool is_complex) {
    return twin(layout, is_complex, among<double>({0, 0.1, 0.3, 0.6, 1}));
  }
  Symmetry symmetry() {
    return among<Symmetry>({Symmetry::general, Symmetry::symmetric, Symmetry::hermitian});
  }
  /// With the same blocks for rows and columns.
  BlockLayout square(const BlockGrid& grid, const std::vector<int>& sizes, Symmetry symmetry) {
    return layout(grid, sizes, sizes).with_symmetry(symmetry);
  }
  /// Those of small atoms, which tiles take several of.
  std::vector<int> atoms(int most_count);

 private:
  std::mt19937 random_;
};

template <class T>
T as_element(Number number) {
  if constexpr (detail::kIsComplex<T>) {
    return number;
  } else {
    return static_cast<T>(number.real());
  }
}

/// The blocks are given backwards, and by any rank. A layout with a symmetry gets the lower
/// triangle.
template <class T>
BlockList<T> list_of(const BlockLayout& layout, const Twin& twin) {
  const Communicator& ranks = layout.grid().communicator();
  BlockList<T> list;
  for (auto j = static_cast<int>(twin.has_block.cols()) - 1; j >= 0; --j) {
    for (auto i = static_cast<int>(twin.has_block.rows()) - 1; i >= 0; --i) {
      if (!twin.has_block(i, j) || (i + 5 * j) % ranks.size() != ranks.rank()) continue;
      if (layout.symmetry() != Symmetry::general && i < j) continue;
      const Dense block = block_of(twin.values, layout, i, j);
      list.add(i, j, {});
      for (const Number& number : block.reshaped()) list.values.push_back(as_element<T>(number));
    }
  }
  return list;
}

template <class T>
BlockMatrix<T> matrix_of(const BlockLayout& layout, const Twin& twin) {
  return assemble(layout, list_of<T>(layout, twin));
}

/// With the blocks that are not zero.
Twin twin_of(const BlockLayout& layout, const Dense& dense);
/// Also checks that this rank owns the blocks, and that they are in order. With a symmetry they
/// must be of the upper triangle, and it adds their mirror images.
Twin twin_of(const BlockLayout& layout, const BlockList<Number>& own);

template <class T>
Twin twin_of(const BlockMatrix<T>& matrix) {
  const BlockList<T> own = matrix.local_blocks();
  return twin_of(matrix.layout(),
                 BlockList<Number>{own.rows, own.columns, {own.values.begin(), own.values.end()}});
}

Twin apply(Transpose op, const Twin& twin);

/// The solutions of H c = ε S c with c† S c = 1, by rising ε.
struct Eigenstates {
  Eigen::VectorXd energies;
  Dense vectors;

  Eigenstates(const Dense& h, const Dense& s);
  explicit Eigenstates(const Dense& h) : Eigenstates(h, Dense::Identity(h.rows(), h.cols())) {}

  /// Σ f(ε) c c†
  Dense sum(const std::function<double(double)>& f) const;
};

/// A product of reflections.
Dense random_unitary(Draw& draw, Eigen::Index order, bool is_complex);
Dense with_spectrum(const Dense& vectors, const Eigen::VectorXd& values);

/// The same blocks, and values whose difference has at most this norm.
void expect_same(const Twin& actual, const Twin& expected, double tolerance = 0);

}  // namespace latko::test
