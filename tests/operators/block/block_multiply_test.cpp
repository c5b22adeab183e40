#include <latko/operators/block_multiply.hpp>

#include <map>
#include <numeric>

#include <latko/core/device/kernel_info.hpp>

#include "support/blocks.hpp"

namespace latko::test {
namespace {

using Shapes = std::map<std::array<int, 3>, double>;

/// A random multiply, and what its definition gives.
template <class T>
struct Problem {
  static constexpr bool kComplex = detail::kIsComplex<T>;

  Draw draw;
  bool has_atoms = false;
  BlockGrid grid = draw.grid();
  std::vector<int> m = any_sizes();
  std::vector<int> n = any_sizes();
  std::vector<int> k = any_sizes();
  MultiplyOptions options{any_op(), any_op(), 0, draw.below(4) == 0, 1};
  BlockLayout a_layout =
      options.a == Transpose::no ? draw.layout(grid, m, k) : draw.layout(grid, k, m);
  BlockLayout b_layout =
      options.b == Transpose::no ? draw.layout(grid, k, n) : draw.layout(grid, n, k);
  BlockLayout c_layout = draw.layout(grid, m, n);
  BlockLayout left_layout{grid, {m}, {k}};
  BlockLayout right_layout{grid, {k}, {n}};
  Twin a = draw.twin(a_layout, kComplex, 0.2 + 0.2 * draw.below(5));
  Twin b = draw.twin(b_layout, kComplex, 0.2 + 0.2 * draw.below(5));
  Twin c = draw.twin(c_layout, kComplex);
  Number alpha = draw.number(kComplex && draw.below(2) == 0);
  Number beta = draw.among<Number>({0, 0, 1, draw.number(kComplex)});
  Shapes shapes = {};

  std::vector<int> any_sizes() { return has_atoms ? draw.atoms(30) : draw.sizes(); }

  /// Spreads the norms of A's blocks, so that a filter skips some products.
  void vary_norms() {
    for (int i = 0; i < a.has_block.rows(); ++i) {
      for (int j = 0; j < a.has_block.cols(); ++j)
        block_of(a.values, a_layout, i, j) *= std::ldexp(1, -draw.below(16));
    }
  }

  Transpose any_op() {
    return draw.among<Transpose>(
        {Transpose::no, Transpose::no, Transpose::yes, Transpose::conjugate});
  }

  /// Returns whether any product counts for the block.
  bool add_products(Dense& sum, const Twin& left, const Twin& right, int i, int j) {
    if (k.empty()) return false;
    const double threshold = options.filter / static_cast<double>(left.has_block.row(i).count());
    bool has_any = false;
    for (int l = 0; l < left.has_block.cols(); ++l) {
      if (!left.has_block(i, l) || !right.has_block(l, j)) continue;
      const auto x = block_of(left.values, left_layout, i, l);
      const auto y = block_of(right.values, right_layout, l, j);
      if (std::abs(alpha) * x.norm() * y.norm() < threshold) continue;
      has_any = true;
      if (m[i] * n[j] * k[l] == 0) continue;
      block_of(sum, c_layout, i, j) += alpha * x.lazyProduct(y);
      shapes[{m[i], n[j], k[l]}] += (kComplex ? 8.0 : 2.0) * m[i] * n[j] * k[l];
    }
    return has_any;
  }

  Twin expected() {
    const Twin left = apply(options.a, a);
    const Twin right = apply(options.b, b);
    Twin sum{beta * c.values, c.has_block};
    if (beta == 0.0 && !options.keep_pattern) sum.has_block.setZero();
    for (int i = 0; i < sum.has_block.rows(); ++i) {
      for (int j = 0; j < sum.has_block.cols(); ++j) {
        if (options.keep_pattern && !c.has_block(i, j)) continue;
        if (add_products(sum.values, left, right, i, j)) sum.has_block(i, j) = true;
        auto block = block_of(sum.values, c_layout, i, j);
        if (options.keep_pattern || block.norm() >= options.filter) continue;
        block.setZero();
        sum.has_block(i, j) = false;
      }
    }
    return sum;
  }

  double tolerance() const {
    return kBlockTolerance<T> * (a.values.norm() * b.values.norm() + c.values.norm());
  }

  MultiplyReport check() {
    BlockMatrix<T> result = matrix_of<T>(c_layout, c);
    const BlockMatrix<T> left = matrix_of<T>(a_layout, a);
    MultiplyReport report = multiply(as_element<T>(alpha), left, matrix_of<T>(b_layout, b),
                                     as_element<T>(beta), result, options);
    expect_same(twin_of(result), expected(), tolerance());
    Shapes counted;
    for (const ShapeFlops& shape : report.shapes)
      counted[{shape.m, shape.n, shape.k}] = shape.flops;
    // Tiles compute more than a kept pattern has.
    if (report.tile == 1 || !options.keep_pattern) {
      EXPECT_EQ(counted, shapes);
    }
    return report;
  }
};

template <class T>
class BlockMultiply : public testing::Test {};
TYPED_TEST_SUITE(BlockMultiply, BlockTypes, );

TYPED_TEST(BlockMultiply, MatchesADenseProduct) {
  double flops = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const MultiplyReport report = Problem<TypeParam>{Draw(seed + 1000 * world().size())}.check();
    EXPECT_EQ(report.ran_on_gpu, kOnGpu);
    flops += report.flops;
  }
  EXPECT_GT(flops, 1e6);
}

TYPED_TEST(BlockMultiply, FiltersAsDefined) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    Problem<TypeParam> problem{Draw(seed)};
    problem.vary_norms();
    problem.options.filter = 0.1;
    problem.check();
  }
}

TYPED_TEST(BlockMultiply, GivesTheSameBlocksAndFlopsOnTiles) {
  int on_tiles = 0;
  for (unsigned seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    Problem<TypeParam> problem{Draw(seed), true};
    problem.options.tile = problem.draw.template among<int>({2, 7, 24});
    on_tiles += problem.check().tile > 1 ? 1 : 0;
  }
  EXPECT_GT(on_tiles, 10);
}

TYPED_TEST(BlockMultiply, KeepsTheFiltersBoundOnTiles) {
  using T = TypeParam;
  constexpr double kFilter = 0.05;
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    Problem<T> problem{Draw(seed), true};
    problem.vary_norms();
    const Twin exact = problem.expected();
    problem.options.filter = kFilter;
    problem.options.tile = problem.draw.template among<int>({2, 7, 24});
    BlockMatrix<T> c = matrix_of<T>(problem.c_layout, problem.c);
    const BlockMatrix<T> a = matrix_of<T>(problem.a_layout, problem.a);
    multiply(as_element<T>(problem.alpha), a, matrix_of<T>(problem.b_layout, problem.b),
             as_element<T>(problem.beta), c, problem.options);
    const Twin found = twin_of(c);
    const Dense error = found.values - exact.values;
    EXPECT_FALSE((found.has_block && !exact.has_block).any());
    for (int i = 0; i < found.has_block.rows(); ++i) {
      for (int j = 0; j < found.has_block.cols(); ++j) {
        EXPECT_LE(block_of(error, problem.c_layout, i, j).norm(), 2 * kFilter);
        EXPECT_TRUE(problem.options.keep_pattern
                        ? found.has_block(i, j) == problem.c.has_block(i, j)
                        : !found.has_block(i, j) ||
                              block_of(found.values, problem.c_layout, i, j).norm() >= kFilter);
      }
    }
  }
}

TYPED_TEST(BlockMultiply, TakesTrianglesAndComputesOne) {
  using T = TypeParam;
  for (unsigned seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Draw draw(seed);
    const BlockGrid grid = draw.grid();
    const std::vector<int> sizes = draw.atoms(30);
    const BlockLayout layout = draw.square(grid, sizes, draw.symmetry());
    const BlockLayout triangle =
        draw.square(grid, sizes, seed % 2 == 0 ? Symmetry::symmetric : Symmetry::hermitian);
    const Twin x = draw.twin(layout, detail::kIsComplex<T>);
    const Twin y = draw.twin(triangle, detail::kIsComplex<T>);
    const BlockMatrix<T> a = matrix_of<T>(layout, x);
    BlockMatrix<T> c = matrix_of<T>(triangle, y);
    const auto meet = [](const Twin& left, const Twin& right) {
      return Present(
          (left.has_block.cast<int>().matrix() * right.has_block.cast<int>().matrix()).array() > 0);
    };
    const Transpose op = seed % 2 == 0 ? Transpose::yes : Transpose::conjugate;
    const MultiplyOptions options{Transpose::no, op, 0, false, draw.among<int>({1, 9})};
    const double tolerance =
        kBlockTolerance<T> * std::pow(1 + x.values.norm() + y.values.norm(), 2);

    BlockMatrix<T> general(layout.general());
    multiply(1, c, a, 0, general, options);
    expect_same(twin_of(general), {y.values * apply(op, x).values, meet(y, apply(op, x))},
                tolerance);
    const Twin sum{2 * x.values * apply(op, x).values - y.values,
                   meet(x, apply(op, x)) || y.has_block};
    BlockMatrix<T> planned = c.clone();
    MultiplyPlan<T>(a, a, planned, options).apply(2, a, a, -1, planned);
    expect_same(twin_of(planned), sum, tolerance);
    multiply(2, a, a, -1, c, options);
    const Twin found = twin_of(c);
    expect_same(found, sum, tolerance);
    EXPECT_EQ(found.values, apply(op, found).values);
  }
}

TYPED_TEST(BlockMultiply, RunsOnTheHostByChoice) {
  setenv("LATKO_BLOCK_ON_HOST", "1", 1);
  for (unsigned seed = 0; seed < 15; ++seed) {
    SCOPED_TRACE(seed);
    Problem<TypeParam> problem{Draw(seed)};
    problem.options.filter = seed % 2 * 0.5;
    const MultiplyReport report = problem.check();
    EXPECT_FALSE(report.ran_on_gpu);
    EXPECT_GT(report.host_to_device.count, 0);
  }
  setenv("LATKO_BLOCK_ON_HOST", "yes", 1);
  EXPECT_REFUSED(BlockGrid{world()}, "must be 0 or 1");
  unsetenv("LATKO_BLOCK_ON_HOST");
}

TYPED_TEST(BlockMultiply, APlanTakesNewValues) {
  using T = TypeParam;
  for (unsigned seed = 0; seed < 15; ++seed) {
    SCOPED_TRACE(seed);
    Problem<T> problem{Draw(seed)};
    problem.beta = 0.5;
    BlockMatrix<T> c = matrix_of<T>(problem.c_layout, problem.c);
    const auto a = matrix_of<T>(problem.a_layout, problem.a);
    const MultiplyPlan<T> plan(a, matrix_of<T>(problem.b_layout, problem.b), c, problem.options);
    for (int call = 0; call < 3; ++call) {
      problem.b.values *= -2;
      const T* before = c.view().values;
      plan.apply(as_element<T>(problem.alpha), a, matrix_of<T>(problem.b_layout, problem.b), 0.5,
                 c);
      EXPECT_TRUE(call == 0 || c.view().values == before);
      problem.c = problem.expected();
      expect_same(twin_of(c), problem.c, problem.tolerance());
    }
    if (problem.a.has_block.any()) {
      EXPECT_REFUSED(plan.apply(1, BlockMatrix<T>(a.layout()),
                                matrix_of<T>(problem.b_layout, problem.b), 0, c),
                     "make a new plan");
    }
  }
}

struct Square {
  BlockLayout layout;
  Twin twin;
  BlockMatrix<double> matrix;

  Square(const Communicator& ranks, const std::vector<int>& sizes, double occupancy)
      : layout(BlockGrid(ranks), {sizes}, {sizes}),
        twin(Draw(1).twin(layout, false, occupancy)),
        matrix(matrix_of<double>(layout, twin)) {}
};

TEST(Multiply, TakesEverySizeOfTileAndManySizesAtOnce) {
  std::vector<int> sizes(36);
  std::iota(sizes.begin(), sizes.end(), 0);
  Square a(world(), sizes, 0.15);
  const MultiplyReport report = multiply(2, a.matrix, a.matrix, -1, a.matrix);
  const Eigen::MatrixXd dense = a.twin.values.real();
  EXPECT_LT((twin_of(a.matrix).values.real() - (2 * dense * dense - dense)).norm(), 1e-11);
  const Eigen::VectorXd widths = Eigen::VectorXd::LinSpaced(36, 0, 35);
  const Eigen::MatrixXd pattern = a.twin.has_block.cast<double>();
  EXPECT_EQ(report.flops, 2 * widths.dot(pattern * widths.asDiagonal() * pattern * widths));
}

TEST(Multiply, DoesHalfTheWorkForATriangle) {
  const Square a(world(), std::vector<int>(40, 2), 1);
  BlockMatrix<double> c(a.layout.with_symmetry(Symmetry::symmetric));
  EXPECT_EQ(
      multiply(1, a.matrix, a.matrix, 0, c, {Transpose::yes, Transpose::no, 0, false, 1}).flops,
      2.0 * 80 * 80 * 80 * 41 / 80);
}

TEST(Multiply, GroupsSmallBlocksOnlyWhereThatPays) {
  const auto tile_of = [](int rows, double occupancy) {
    const Square a(world(), repeat_blocks({4, 1, 1}, std::int64_t{2} * rows), occupancy);
    BlockMatrix<double> c(a.layout);
    return multiply(1, a.matrix, a.matrix, 0, c, {Transpose::no, Transpose::no, 1e-9}).tile;
  };
  EXPECT_EQ(tile_of(420, 1), 24);
  EXPECT_EQ(tile_of(420, 0.02), 1);
  EXPECT_EQ(tile_of(6, 1), 1);
}

// Rows this wide and this empty leave out words of their bitmaps.
TEST(Multiply, FindsTheProductsOfWideSparseRows) {
  constexpr int kRows = 20000;
  const BlockAxis axis{std::vector<int>(kRows, 1)};
  const BlockLayout layout(BlockGrid(world()), axis, axis);
  Draw draw(2);
  std::vector<std::map<int, double>> rows(kRows);
  BlockList<double> list;
  for (int i = 0; i < kRows; ++i) {
    for (int count = i % 997 == 0 ? 300 : draw.below(4); count > 0; --count)
      rows[i][draw.below(kRows)] = 1 + draw.below(9);
    for (const auto& [j, value] : rows[i]) {
      if (world().rank() == 0) list.add(i, j, {value});
    }
  }
  BlockList<double> expected;
  for (int i = 0; i < kRows; ++i) {
    std::map<int, double> sums;
    for (const auto& [k, x] : rows[i]) {
      for (const auto& [j, y] : rows[k]) sums[j] += x * y;
    }
    for (const auto& [j, sum] : sums) {
      if (layout.owner(i, j) == world().rank()) expected.add(i, j, {sum});
    }
  }
  BlockMatrix<double> a = assemble(layout, list);
  multiply(1, a, a, 0, a);
  const BlockList<double> found = a.local_blocks();
  EXPECT_TRUE(found.rows == expected.rows && found.columns == expected.columns &&
              found.values == expected.values);
}

TEST(Multiply, KeepsANaNInItsOwnRowAndDoesNotReadCWithoutBeta) {
  const Square a(world(), {5, 3, 13}, 1);
  Twin spoilt = a.twin;
  spoilt.values(0, 1) = NAN;
  BlockMatrix<double> c = matrix_of<double>(a.layout, {a.twin.values * NAN, a.twin.has_block});
  multiply(1, matrix_of<double>(a.layout, spoilt), a.matrix, 0, c,
           {Transpose::no, Transpose::no, 1e-9, true});
  const Dense result = twin_of(c).values;
  EXPECT_TRUE(result.row(0).real().array().isNaN().all());
  EXPECT_TRUE(result.bottomRows(20).allFinite());
}

TEST(Multiply, GivesTheSameBitsWithoutAllocatingAgain) {
  const Square a(world(), repeat_blocks({13, 5, 5}, 230), 0.3);
  BlockMatrix<double> c(a.layout);
  const auto product = [&] {
    multiply(1, a.matrix, a.matrix, 0, c, {Transpose::yes, Transpose::no, 1e-3});
    return c.local_blocks().values;
  };
  const std::vector<double> first = product();
  for (int call = 0; call < 3; ++call) product();
  const std::int64_t allocations = profile().allocations;
  override_launch_shape(LaunchShape{32});
  EXPECT_EQ(product(), first);
  override_launch_shape(std::nullopt);
  EXPECT_EQ(profile().allocations, allocations);
}

TEST(Multiply, CopiesAFewNumbersAndNeedsNoMemoryForProducts) {
  const Square a(alone(), std::vector<int>(300, 1), 1);
  BlockMatrix<double> c(a.layout);
  a.layout.grid().release_memory();
  const std::int64_t before = profile().device_bytes;
  const MultiplyReport report =
      multiply(1, a.matrix, a.matrix, 0, c, {Transpose::yes, Transpose::yes, 1e-1, false, 1});
  EXPECT_LE(report.host_to_device.count + report.device_to_host.count, 8);
  EXPECT_LE(report.host_to_device.bytes + report.device_to_host.bytes, 64);
  // That is less than a byte for each product, and includes all that the pool has kept.
  EXPECT_LT(profile().device_bytes - before, 300 * 300 * 300);
}

TEST(Multiply, RefusesShapesThatDoNotFitAndLeavesTheResult) {
  Square a(world(), {2, 3}, 1);
  const BlockGrid& grid = a.layout.grid();
  const BlockMatrix<double> tall(BlockLayout(grid, {{4, 3}}, {{2, 3}}));
  const BlockMatrix<double> recut(BlockLayout(grid, {{3, 2}}, {{2, 3}}));
  EXPECT_REFUSED(multiply(1, a.matrix, tall, 0, a.matrix), "5 x 5 in 2 x 2 blocks by one of 7 x 5");
  EXPECT_REFUSED(multiply(1, a.matrix, recut, 0, a.matrix), "the inner block sizes differ");
  EXPECT_REFUSED(multiply(1, tall, a.matrix, 0, a.matrix), "the product is 7 x 5");
  EXPECT_REFUSED(multiply(1, a.matrix, Square(world(), {2, 3}, 1).matrix, 0, a.matrix),
                 "different BlockGrids");
  EXPECT_REFUSED(multiply(1, a.matrix, a.matrix, 0, a.matrix, {{}, {}, -1}), "not -1");
  EXPECT_REFUSED(MultiplyPlan<double>(a.matrix, a.matrix, a.matrix, {{}, {}, 1e-6}),
                 "a plan cannot");
  expect_same(twin_of(a.matrix), a.twin);
}

}  // namespace
}  // namespace latko::test
