// A tile's norm is at least that of each of its blocks. So a filter on tiles keeps its bound for
// the blocks, and those under it are dropped on the way back.

#include "product_tiling.hpp"

#include <numeric>

#include <latko/comms/detail/block/block_tiles.hpp>
#include <latko/core/detail/block/team.hpp>
#include <latko/operators/detail/block/dense_vectors.hpp>

#include "product_pattern.hpp"

namespace latko::detail {
namespace {

// Times, in that of one multiply-add of a large block. They are rough, and fitted to a CPU and an
// H100.
constexpr double kTimeOfProduct = 1000;  // of two blocks, besides their multiply-adds
constexpr double kTimeToPackBlock = 3000;
constexpr double kTimeToPackValue = 60;
constexpr double kTimeOfLaunches = kOnGpu ? 4e9 : 2e7;

/// How op(A) would be stored.
struct Storage {
  double blocks;
  double inner_blocks;
  double outer_size;  // the means
  double inner_size;

  /// `stored` counts one triangle of a layout with a symmetry.
  Storage(const BlockLayout& layout, bool inner_is_rows, bool is_triangle, double stored) {
    const Axis& inner = inner_is_rows ? *layout.row_axis() : *layout.column_axis();
    const Axis& outer = inner_is_rows ? *layout.column_axis() : *layout.row_axis();
    inner_blocks = std::max(inner.count(), 1);
    inner_size = static_cast<double>(inner.starts().back()) / inner_blocks;
    outer_size = static_cast<double>(outer.starts().back()) / std::max(outer.count(), 1);
    blocks = is_triangle ? std::max(stored, 2 * stored - inner_blocks) : stored;
  }

  double values() const { return blocks * outer_size * inner_size; }
};

double multiply_adds_of_product(const Storage& a, const Storage& b) {
  return a.outer_size * a.inner_size * b.outer_size;
}

double time_of(const Storage& a, const Storage& b) {
  return a.blocks * b.blocks / a.inner_blocks * (kTimeOfProduct + multiply_adds_of_product(a, b));
}

Storage storage_of(const Operand& operand, Side side, int tile) {
  const Tiling tiling(operand.layout, tile);
  return {tiling.tiles(), operand.is_transposed == (side == Side::left),
          operand.layout.symmetry() != Symmetry::general, tiling.count(operand.pattern)};
}

bool has_empty_blocks(const BlockLayout& layout) {
  const auto has_any = [](const BlockAxis& axis) {
    return std::count(axis.sizes.begin(), axis.sizes.end(), 0) > 0;
  };
  return has_any(layout.block_rows()) || has_any(layout.block_columns());
}

/// Whether the result has a block wherever a product falls, even if that is zero.
bool is_structural(const MultiplyOptions& options) {
  return options.filter == 0 && !options.keep_pattern;
}

struct SumOuterSizes {
  BlockListView list;  // with the inner index as the column
  AxisView outer;
  int classes;
  bool is_triangle;
  double* sums;

  LATKO_INLINE void add(int i, int k) const {
    Kokkos::atomic_add(sums + std::int64_t{k} * classes + outer.size_class[i],
                       static_cast<double>(outer.size[i]));
  }

  LATKO_INLINE void operator()(std::int64_t b) const {
    add(list.row[b], list.column[b]);
    if (is_triangle && list.row[b] != list.column[b]) add(list.column[b], list.row[b]);
  }
};

/// For each inner block index and each class, the sum of the outer sizes of a factor's blocks.
struct OuterSizes {
  BlockLayout::SharedAxis inner;
  std::vector<int> classes;
  std::vector<double> sums;

  OuterSizes(const Operand& operand, Side side) {
    const Pattern& pattern = operand.pattern;
    const bool inner_is_rows = operand.is_transposed == (side == Side::left);
    const Axis& outer = inner_is_rows ? *pattern.columns : *pattern.rows;
    inner = inner_is_rows ? pattern.rows : pattern.columns;
    classes = outer.class_sizes();
    const auto count = static_cast<int>(classes.size());
    const DenseVectors<double> own(operand.layout.grid(), std::int64_t{inner->count()} * count);
    launch_in(pattern.space, {"count flops"}, pattern.blocks,
              SumOuterSizes{inner_is_rows ? pattern.list().mirrored() : pattern.list(),
                            outer.view(pattern.space), count,
                            operand.layout.symmetry() != Symmetry::general, own.data()});
    sums = own.summed_over_ranks();
  }
};

/// Those of the whole product, with none skipped, in the order of a report.
std::vector<ShapeFlops> multiply_adds(const Operand& a, const Operand& b) {
  const OuterSizes left(a, Side::left);
  const OuterSizes right(b, Side::right);
  const std::vector<int>& inner = left.inner->class_sizes();
  std::vector<ShapeFlops> shapes;
  for (const int m : left.classes) {
    for (const int k : inner) {
      for (const int n : right.classes) shapes.push_back({m, n, k, 0});
    }
  }
  const std::size_t ms = left.classes.size();
  const std::size_t ns = right.classes.size();
  const std::vector<int>& sizes = left.inner->blocks().sizes;
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    const std::size_t of_k = std::lower_bound(inner.begin(), inner.end(), sizes[k]) - inner.begin();
    for (std::size_t i = 0; i < ms * ns; ++i) {
      shapes[(i / ns * inner.size() + of_k) * ns + i % ns].flops +=
          left.sums[k * ms + i / ns] * sizes[k] * right.sums[k * ns + i % ns];
    }
  }
  return shapes;
}

double total_of(const std::vector<ShapeFlops>& shapes) {
  return std::accumulate(shapes.begin(), shapes.end(), 0.0,
                         [](double sum, const ShapeFlops& shape) { return sum + shape.flops; });
}

struct SetToOne {
  float* values;
  LATKO_INLINE void operator()(std::int64_t i) const { values[i] = 1; }
};

/// Ones in the blocks of a matrix. The product of two such is not zero just where blocks meet.
BlockMatrix<float> ones_in(const Operand& operand) {
  const auto ones =
      agreed(operand.layout.grid(), [&] { return LocalMatrix<float>::on(operand.pattern); });
  launch_in(ones.pattern.space, {"mark blocks"}, ones.pattern.values, SetToOne{ones.values.data()});
  return {operand.layout, ones};
}

}  // namespace

int tile_for_product(const Operand& a, const Operand& b, const Operand* c,
                     const MultiplyOptions& options) {
  const auto groups = [&](int side) {
    return can_group(a.layout, side) || can_group(b.layout, side);
  };
  if (options.tile == 1 || !groups(options.tile == 0 ? kTileSides.back() : options.tile)) return 1;
  // Blocks without elements leave no mark in a tile.
  if (is_structural(options) && (has_empty_blocks(a.layout) || has_empty_blocks(b.layout)))
    return 1;
  if (options.tile > 1) return options.tile;

  const Storage left = storage_of(a, Side::left, 1);
  const Storage right = storage_of(b, Side::right, 1);
  const double ranks = a.layout.grid().communicator().size();
  // Finding the exact pattern takes a second multiply, with as many launches but cheaper values.
  const double launches = kTimeOfLaunches * (is_structural(options) ? 2 : 1);
  const double fixed = launches * ranks + kTimeToPackBlock * (left.blocks + right.blocks);
  const double passes = is_structural(options) ? 1.5 : 1;
  const double plain = time_of(left, right);
  // Even tiles without a zero would have these multiply-adds.
  const double least = plain / (1 + kTimeOfProduct / multiply_adds_of_product(left, right));
  if (2 * fixed + passes * least > plain) return 1;
  int best = 1;
  double best_time = plain;
  for (const int side : kTileSides) {
    if (!groups(side)) continue;
    const Storage x = storage_of(a, Side::left, side);
    const Storage y = storage_of(b, Side::right, side);
    const double values =
        x.values() + y.values() + (c == nullptr ? 0 : storage_of(*c, Side::left, side).values());
    const double time = fixed + passes * (time_of(x, y) + kTimeToPackValue * values);
    // Larger tiles would only hold more zeros.
    if (time > 1.5 * best_time) break;
    if (time < best_time) std::tie(best, best_time) = std::pair(side, time);
  }
  return best;
}

template <class T>
MultiplyReport multiply_as_tiles(int side, T alpha, const BlockMatrix<T>& a,
                                 const BlockMatrix<T>& b, T beta, BlockMatrix<T>& c,
                                 const MultiplyOptions& options) {
  const Tiling of_a(a.layout(), side);
  const Tiling of_b(b.layout(), side);
  const Tiling of_c(c.layout(), side);
  const Operand left(a, options.a);
  const Operand right(b, options.b);
  const BlockLayout product_tiles = of_c.tiles().with_symmetry(c.layout().symmetry());
  const bool needs_c = beta != T{0} || options.keep_pattern;
  MultiplyOptions on_tiles = options;
  on_tiles.tile = 1;

  std::optional<Pattern> pattern;
  if (options.keep_pattern) pattern = of_c.blocks_to_pack(c.layout(), c.local().pattern);
  if (is_structural(options)) {
    BlockMatrix<float> marks =
        needs_c ? of_c.pack(ones_in(Operand(c, Transpose::no))) : BlockMatrix<float>(product_tiles);
    const BlockMatrix<float> x = of_a.pack(ones_in(left));
    multiply(1, x, of_b.pack(ones_in(right)), 1, marks, on_tiles);
    pattern = of_c.blocks_in(marks, 0.5);
  }

  const BlockMatrix<T> x = of_a.pack(a);
  const std::optional<BlockMatrix<T>> other = &a == &b ? std::nullopt : std::optional(of_b.pack(b));
  const BlockMatrix<T>& y = other ? *other : x;
  BlockMatrix<T> product = needs_c ? of_c.pack(c) : BlockMatrix<T>(product_tiles);
  MultiplyReport report = multiply(alpha, x, y, beta, product, on_tiles);

  const double all = total_of(multiply_adds(Operand(x, options.a), Operand(y, options.b)));
  const double flops_of_each = all > 0 ? report.flops / all : 0;
  report.shapes.clear();
  for (const auto& [m, n, k, count] : multiply_adds(left, right)) {
    if (count * flops_of_each > 0) report.shapes.push_back({m, n, k, count * flops_of_each});
  }
  report.flops = total_of(report.shapes);
  report.tile = side;
  c = of_c.unpack(product, pattern ? *pattern : of_c.blocks_in(product, options.filter),
                  c.layout());
  return report;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define LATKO_INSTANTIATE(T)                                                                      \
  template MultiplyReport multiply_as_tiles(int, T, const BlockMatrix<T>&, const BlockMatrix<T>&, \
                                            T, BlockMatrix<T>&, const MultiplyOptions&);
// NOLINTEND(bugprone-macro-parentheses)
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko::detail
