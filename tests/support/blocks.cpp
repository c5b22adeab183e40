#include "support/blocks.hpp"

#include <Eigen/Eigenvalues>

namespace latko::test {
namespace {

Twin mirror_image(const BlockLayout& layout, const Twin& twin) {
  return apply(layout.symmetry() == Symmetry::hermitian ? Transpose::conjugate : Transpose::yes,
               twin);
}

}  // namespace

BlockGrid Draw::grid() {
  std::vector<int> divisors;
  for (int rows = 1; rows <= world().size(); ++rows) {
    if (world().size() % rows == 0) divisors.push_back(rows);
  }
  return BlockGrid(world(),
                   {among(divisors), among<HaloPath>({HaloPath::automatic, HaloPath::staged})});
}

std::vector<int> Draw::sizes() {
  const int any = 1 + below(40);
  const auto choices = among<std::vector<int>>({{any},
                                                {1},
                                                {13, 5, 5},
                                                {0, 1, 4},
                                                {0, 1, any, 8, 23},
                                                {below(17), below(25), below(33)},
                                                {2, 3, 7, 101 + below(30)}});
  std::vector<int> sizes;
  const int count = choices.size() == 1 && choices[0] == 1 ? below(150) : below(8);
  sizes.reserve(count);
  for (int i = 0; i < count; ++i) sizes.push_back(among(choices));
  return sizes;
}

std::vector<int> Draw::atoms(int most_count) {
  const auto choices =
      among<std::vector<int>>({{1}, {4, 1, 1}, {1, 2, 3, 4, 5}, {1, 1, 2, 30}, {0, 1, 4}});
  std::vector<int> sizes(1 + below(most_count), 1);
  for (std::size_t i = 1; i < sizes.size(); ++i) sizes[i] = among(choices);
  return sizes;
}

BlockLayout Draw::layout(const BlockGrid& grid, const std::vector<int>& rows,
                         const std::vector<int>& columns) {
  const auto axis = [&](const std::vector<int>& sizes, int parts) {
    const int kind = below(4);
    BlockAxis result{sizes};
    for (std::size_t i = 0; kind >= 2 && i < sizes.size(); ++i)
      result.owners.push_back(kind == 2 ? below(parts) : parts - 1);
    return result;
  };
  const BlockAxis first = axis(rows, grid.rows());
  return {grid, first, axis(columns, grid.columns())};
}

Twin Draw::twin(const BlockLayout& layout, bool is_complex, double occupancy) {
  Twin twin{Dense::Zero(layout.rows(), layout.columns()),
            Present::Zero(layout.row_axis()->count(), layout.column_axis()->count())};
  for (int i = 0; i < twin.has_block.rows(); ++i) {
    for (int j = 0; j < twin.has_block.cols(); ++j) {
      if (layout.symmetry() != Symmetry::general && i > j) continue;
      twin.has_block(i, j) = (real() + 1) / 2 < occupancy;
      if (!twin.has_block(i, j)) continue;
      auto block = block_of(twin.values, layout, i, j);
      for (Eigen::Index e = 0; e < block.size(); ++e)
        block(e % block.rows(), e / block.rows()) = number(is_complex);
    }
  }
  if (layout.symmetry() == Symmetry::general) return twin;
  const Twin image = mirror_image(layout, twin);
  return {twin.values + image.values, twin.has_block || image.has_block};
}

Twin twin_of(const BlockLayout& layout, const Dense& dense) {
  Twin twin{dense, Present(layout.row_axis()->count(), layout.column_axis()->count())};
  for (int i = 0; i < twin.has_block.rows(); ++i) {
    for (int j = 0; j < twin.has_block.cols(); ++j)
      twin.has_block(i, j) = block_of(dense, layout, i, j).norm() > 0;
  }
  return twin;
}

Twin twin_of(const BlockLayout& layout, const BlockList<Number>& own) {
  const Communicator& ranks = layout.grid().communicator();
  Dense dense = Dense::Zero(layout.rows(), layout.columns());
  Eigen::ArrayXXd counts =
      Eigen::ArrayXXd::Zero(layout.row_axis()->count(), layout.column_axis()->count());
  const Number* values = own.values.data();
  for (std::size_t b = 0; b < own.rows.size(); ++b) {
    EXPECT_EQ(layout.owner(own.rows[b], own.columns[b]), ranks.rank());
    EXPECT_TRUE(b == 0 || std::tie(own.rows[b - 1], own.columns[b - 1]) <
                              std::tie(own.rows[b], own.columns[b]));
    auto block = block_of(dense, layout, own.rows[b], own.columns[b]);
    block = Eigen::Map<const Dense>(values, block.rows(), block.cols());
    values += block.size();
    ++counts(own.rows[b], own.columns[b]);
    if (layout.symmetry() == Symmetry::general || own.rows[b] == own.columns[b]) continue;
    EXPECT_LT(own.rows[b], own.columns[b]);
    block_of(dense, layout, own.columns[b], own.rows[b]) = mirror_image(layout, {block, {}}).values;
    ++counts(own.columns[b], own.rows[b]);
  }
  ranks.sum(reinterpret_cast<double*>(dense.data()), static_cast<int>(2 * dense.size()));
  ranks.sum(counts.data(), static_cast<int>(counts.size()));
  return {dense, counts > 0};
}

Twin apply(Transpose op, const Twin& twin) {
  if (op == Transpose::no) return twin;
  return {op == Transpose::yes ? Dense(twin.values.transpose()) : Dense(twin.values.adjoint()),
          twin.has_block.transpose()};
}

Eigenstates::Eigenstates(const Dense& h, const Dense& s) {
  const Eigen::GeneralizedSelfAdjointEigenSolver<Dense> solver(h, s);
  energies = solver.eigenvalues();
  vectors = solver.eigenvectors();
}

Dense Eigenstates::sum(const std::function<double(double)>& f) const {
  return with_spectrum(vectors, energies.unaryExpr(f));
}

Dense random_unitary(Draw& draw, Eigen::Index order, bool is_complex) {
  Dense unitary = Dense::Identity(order, order);
  for (int i = 0; i < 8; ++i) {
    Eigen::VectorXcd normal(order);
    for (Number& entry : normal) entry = draw.number(is_complex);
    normal.normalize();
    unitary -= 2 * normal * (normal.adjoint() * unitary);
  }
  return unitary;
}

Dense with_spectrum(const Dense& vectors, const Eigen::VectorXd& values) {
  return vectors * values.cast<Number>().asDiagonal() * vectors.adjoint();
}

void expect_same(const Twin& actual, const Twin& expected, double tolerance) {
  ASSERT_EQ(actual.values.rows(), expected.values.rows());
  ASSERT_EQ(actual.values.cols(), expected.values.cols());
  EXPECT_EQ((actual.has_block != expected.has_block).count(), 0);
  EXPECT_LE((actual.values - expected.values).norm(), tolerance);
}

}  // namespace latko::test
