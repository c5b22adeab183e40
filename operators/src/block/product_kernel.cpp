// The numeric phase of the block-sparse multiply.

#include <latko/core/detail/device/fast_divisor.hpp>

#include "product_tile.hpp"

namespace latko::detail {
namespace {

// On a GPU, the span of a kernel is the most fragments along a side of a tile, which sets the
// registers that it needs. Only the widest cuts a block into several tiles, and the narrowest
// also limits the depth.
constexpr int kWidestSpan = 4;

constexpr int by_span(int span, int one, int two, int three, int four) {
  return span == 1 ? one : span == 2 ? two : span == 3 ? three : four;
}

/// Takes the blocks of C in groups of rows, and within a group column by column. The group's rows
/// of A then stay in cache, and share the loads of B.
struct BlockOrder {
  int split_bits;  // several teams share a large block,
  int run;         // and a team takes several small ones
  int row_bits;
  int row_length;  // the mean
  FastDivisor runs_in_row;

  std::int64_t teams(std::int64_t blocks) const {
    const std::int64_t group = std::int64_t{row_length} << row_bits;
    return (blocks + group - 1) / group * runs_in_row.divisor() << (row_bits + split_bits);
  }

  /// Returns the first block, and sets their number.
  LATKO_INLINE std::int64_t blocks_of(std::int64_t team, std::int64_t blocks, int& count) const {
    const std::int64_t item = team >> split_bits;
    auto group = static_cast<int>(item >> row_bits);
    const int start = runs_in_row.divide(group) * run;
    const std::int64_t first =
        ((std::int64_t{group} << row_bits) + (item & ((1 << row_bits) - 1))) * row_length + start;
    count = static_cast<int>(
        least<std::int64_t>(least(run, row_length - start), first < blocks ? blocks - first : 0));
    return first;
  }
};

template <class T>
struct Arguments {
  BlockPatternView c;
  ProductIndexView index;
  RealOf<T>* out;
  const T* left;
  const T* right;
  RealOf<T> factor;
  bool adds;
  BlockOrder order;
};

/// The products of a block, which a GPU searches for anew with each tile.
template <class T>
struct AllProducts {
  const Arguments<T>& of;
  std::int64_t block;
  Lane lane;
  bool adds;

  template <int AtOnce, class Visit>
  LATKO_INLINE void for_each(Visit& visit) const {
    ProductSearch<T>{of.index, of.left, of.right, of.c.row[block], of.c.column[block], lane}
        .template for_each<AtOnce>(visit);
  }
};

/// A CPU's tiles are smaller, so it lists some products and runs all tiles while those are cached.
template <class T>
struct SomeProducts {
  static constexpr int kMost = 32;

  bool adds;
  int count = 0;
  Product<T> list[kMost];

  LATKO_INLINE explicit SomeProducts(bool adds_to_block) : adds(adds_to_block) {}

  template <int AtOnce, class Visit>
  LATKO_INLINE void for_each(Visit& visit) const {
    for (int i = 0; i < count; ++i) visit(list[i]);
  }
};

template <class T, int Span>
struct MultiplyBlocks {
  using F = Fragment<RealOf<T>>;
  // A CPU tile takes three quarters of the vector registers.
  static constexpr int kMostRows = kInGpuCode ? Span : 3;
  static constexpr int kMostColumns = kInGpuCode ? Span : kVectorBytes == 64 ? 8 : 4;
  // The smallest blocks would leave most of a matrix unit's inner indices empty.
  // These numbers, and the resident groups below, are the fastest on an H100.
  static constexpr bool kIsSingle = std::is_same_v<T, float>;
  static constexpr int kAtOnce = !F::kHasMatrixUnit || Span > 1 ? 1 : kIsSingle ? 4 : 2;
  static constexpr bool kReadsAhead = std::is_same_v<T, double> && Span == kWidestSpan;
  static constexpr int kSteps = !kInGpuCode          ? kPartsOf<T>
                                : !F::kHasMatrixUnit ? 2
                                : kIsComplex<T>      ? by_span(Span, 4, 4, 3, 2)
                                : kIsSingle          ? by_span(Span, 5, 2, 3, 4)
                                                     : by_span(Span, 3, 2, 3, 2);

  Arguments<T> of;

  /// As a function of its own, each tile gets all of a CPU's registers.
  template <int Rows, int Columns, class Products>
  LATKO_INLINE_ON_GPU void compute_tile(std::int64_t block, const Products& products,
                                        const TilePlace& at) const {
    Tile<T, Rows, Columns, kSteps, kAtOnce, kReadsAhead> tile(at);
    products.template for_each<kAtOnce>(tile);
    if (!tile.is_empty() || !products.adds)
      tile.put(of.out + kPartsOf<T> * of.c.offset[block], of.factor, products.adds);
  }

  template <int Rows, int Columns = kMostColumns, class... Rest>
  LATKO_INLINE void choose_columns(int columns, const Rest&... rest) const {
    if constexpr (Columns > 1) {
      if (columns < Columns) return choose_columns<Rows, Columns - 1>(columns, rest...);
    }
    compute_tile<Rows, Columns>(rest...);
  }

  template <int Rows = kMostRows, class... Rest>
  LATKO_INLINE void choose_tile(int rows, const Rest&... rest) const {
    if constexpr (Rows > 1) {
      if (rows < Rows) return choose_tile<Rows - 1>(rows, rest...);
    }
    choose_columns<Rows>(rest...);
  }

  /// The fragments of the next tile along a side. The last two tiles are made alike.
  template <int Size, int Most>
  LATKO_INLINE static int next_extent(unsigned remaining) {
    const auto fragments = static_cast<int>((remaining + Size - 1) / Size);
    return fragments <= Most ? fragments : least((fragments + 1) / 2, Most);
  }

  template <class Products>
  LATKO_INLINE void compute_tiles(std::int64_t block, const Products& products, TilePlace at,
                                  unsigned turn) const {
    constexpr bool kIsOneTile = kInGpuCode && Span < kWidestSpan;
    while (at.first_column < at.columns) {
      const int columns = next_extent<F::kColumns, kMostColumns>(at.columns - at.first_column);
      for (at.first_row = 0; at.first_row < at.rows;) {
        const int rows = next_extent<F::kRows, kMostRows>(at.rows - at.first_row);
        if (kIsOneTile || turn++ % (1U << of.order.split_bits) == 0)
          choose_tile(rows, columns, block, products, at);
        if (kIsOneTile) return;
        at.first_row += rows * F::kRows;
      }
      if (kIsOneTile) return;
      at.first_column += columns * F::kColumns;
    }
  }

  LATKO_INLINE void compute_block(std::int64_t block, unsigned turn, Lane lane) const {
    const TilePlace at{lane, kPartsOf<T> * of.c.row_size[of.c.row[block]],
                       of.c.column_size[of.c.column[block]], 0, 0};
    const AllProducts<T> all{of, block, lane, of.adds};
    if constexpr (kInGpuCode) {
      compute_tiles(block, all, at, turn);
    } else {
      SomeProducts<T> some(of.adds);
      auto take = [&](const Product<T>& product) {
        if (some.count == some.kMost) {
          compute_tiles(block, some, at, turn);
          some.adds = true;
          some.count = 0;
        }
        some.list[some.count++] = product;
        for (int line = 0; line < 4 && product.depth > 4; ++line) {
          prefetch_on_cpu(product.left + line * (64 / sizeof(T)));
          prefetch_on_cpu(product.right + line * (64 / sizeof(T)));
        }
      };
      all.template for_each<1>(take);
      if (some.count > 0 || !some.adds) compute_tiles(block, some, at, turn);
    }
  }

  LATKO_INLINE void operator()(std::int64_t team, Lane lane) const {
    int count = 0;
    std::int64_t block = of.order.blocks_of(team, of.c.blocks, count);
    LATKO_UNROLL_BY(1)
    for (; count > 0; --count, ++block) compute_block(block, static_cast<unsigned>(team), lane);
  }
};

/// floor(log2(number)), clamped to [0, most].
int bits_of(double number, int most) { return number < 1 ? 0 : std::min(std::ilogb(number), most); }

BlockOrder choose_order(const Pattern& c, const Pattern& left, std::size_t value_bytes) {
  const bool is_gpu = c.space.runs_gpu_code();
  const double cached_bytes = is_gpu ? 20e6 : 4e6;
  const double values_of_team = is_gpu ? 32 * 32 : 256 * 256;
  const double rows = std::max(c.rows->own_count(), 1);
  const auto blocks = static_cast<double>(c.blocks);
  const double row_bytes = static_cast<double>(left.values * value_bytes) / rows + 1;
  const double block_values = static_cast<double>(c.values) / blocks + 1;
  // Runs spread a team's start over more work, as long as there are teams to spare. A CPU also
  // keeps the row of A in its first cache, and writes C as one stream.
  const int run_bits =
      is_gpu ? bits_of(std::min(256 / block_values, blocks / 32768), 4)
             : bits_of(std::min(4096 / block_values, blocks / 64 / host_threads()), 8);
  const int run = 1 << run_bits;
  const auto row_length = static_cast<int>(std::ceil(blocks / rows));
  return {bits_of(block_values / values_of_team, 12), run,
          bits_of(std::min(cached_bytes / row_bytes, rows), 6), row_length,
          FastDivisor((row_length + run - 1) / run)};
}

template <class T, int Span = kWidestSpan>
void launch_on_gpu_for(int span, const KernelInfo& kernel, std::int64_t teams,
                       const Arguments<T>& arguments) {
  if constexpr (Span > 1) {
    if (span < Span) return launch_on_gpu_for<T, Span - 1>(span, kernel, teams, arguments);
  }
  constexpr int kResident = kSpillsEarly    ? by_span(Span, 3, 2, 2, 1)  // the most on a gfx906
                            : kIsComplex<T> ? by_span(Span, 5, 3, 2, 2)
                                            : by_span(Span, 6, 4, 2, 2);
  launch_on_gpu<kResident, true, Start::directly>(kernel, teams,
                                                  MultiplyBlocks<T, Span>{arguments});
}

}  // namespace

template <class T>
void multiply_blocks(const LocalMatrix<T>& c, const ProductIndex& index, const T* left,
                     const T* right, double factor, bool adds, double flops) {
  using Real = RealOf<T>;
  const Pattern& pattern = c.pattern;
  if (pattern.blocks == 0) return;
  const BlockOrder order = choose_order(pattern, index.left(), sizeof(T));
  const std::int64_t teams = order.teams(pattern.blocks);
  const std::int64_t values =
      index.left().values + index.right().values + (adds ? 2 : 1) * pattern.values;
  const KernelInfo kernel{"block multiply",
                          flops,
                          static_cast<double>(values * sizeof(T)),
                          {},
                          std::is_same_v<Real, float>};
  const Arguments<T> arguments{
      pattern.view(), index.view(), reinterpret_cast<Real*>(c.values.data()),
      left,           right,        static_cast<Real>(factor),
      adds,           order};
  if constexpr (kTiled) {
    const int depth = kPartsOf<T> * index.left().columns->largest();
    const int side = std::max(
        {kPartsOf<T> * pattern.rows->largest(), pattern.columns->largest(), std::min(depth, 16)});
    if (pattern.space.runs_gpu_code())
      return launch_on_gpu_for((side + 7) / 8, kernel, teams, arguments);
  }
  if constexpr (!kImitatesGpu) launch_on_host<true>(kernel, teams, MultiplyBlocks<T, 1>{arguments});
}

#define LATKO_INSTANTIATE(T)                                                                    \
  template void multiply_blocks(const LocalMatrix<T>&, const ProductIndex&, const T*, const T*, \
                                double, bool, double);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko::detail
