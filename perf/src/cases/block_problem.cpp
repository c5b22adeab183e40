#include "block_problem.hpp"

#include <algorithm>
#include <random>

#include <latko/comms/block_assembly.hpp>
#include <latko/core/detail/block/team.hpp>

namespace latko::detail {
namespace {

constexpr double kNormAtEdgeOfBand = 1e-6;

/// An element of a factor. Its blocks have a norm of about exp(−decay |i − j|).
LATKO_INLINE double element_of(int which, int i, int j, int element, int area, double decay) {
  // The finaliser of SplitMix64.
  std::uint64_t bits =
      ((std::uint64_t{2} * i + which) * kMostBlockRows + j) * 0x9E3779B97F4A7C15 + element;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
  const double uniform = static_cast<double>(bits >> 40U) / (1U << 23U) - 1;
  return uniform * std::sqrt(3.0 / area) *
         (decay == 0 ? 1 : std::exp(-decay * (i < j ? j - i : i - j)));
}

template <class T>
void fill(const Workspace& space, const BlockView<T>& view, int which, double decay) {
  launch_teams(
      space, {"fill blocks"}, view.blocks, LATKO_LAMBDA(std::int64_t b, int member) {
        const auto area = static_cast<int>(view.offset[b + 1] - view.offset[b]);
        for (int e = member; e < area; e += kTeamSize)
          view.values[view.offset[b] + e] =
              static_cast<T>(element_of(which, view.row[b], view.column[b], e, area, decay));
      });
}

BlockLayout make_layout(const BlockGrid& grid, const BlockBenchSettings& settings,
                        const std::vector<int>& pattern) {
  const int rows = settings.rows.value_or(!kOnGpu ? 400 : settings.band ? 20000 : 1000);
  require(rows > 0 && rows <= kMostBlockRows, "the number of block rows must be 1 to {}, not {}",
          kMostBlockRows, rows);
  require(settings.occupancy > 0 && settings.occupancy <= 1,
          "the occupancy must be above 0 and at most 1, not {}", settings.occupancy);
  require(settings.band.value_or(1) > 0, "a band needs at least one block in a row");
  BlockAxis axis;
  for (int i = 0; i < rows; ++i) axis.sizes.push_back(pattern[i % pattern.size()]);
  return {grid, axis, axis};
}

}  // namespace

BlockProblem::BlockProblem(const BlockGrid& grid, const BlockBenchSettings& settings,
                           const std::vector<int>& pattern)
    : settings_(settings),
      layout_(make_layout(grid, settings, pattern)),
      decay_(settings.band ? -2 * std::log(kNormAtEdgeOfBand) / *settings.band : 0) {}

std::vector<int> BlockProblem::columns_in_row(int which, int row) const {
  std::vector<int> columns;
  if (settings_.band) {
    const std::int64_t first = row - *settings_.band / 2;
    for (auto j = std::max<std::int64_t>(first, 0);
         j < std::min<std::int64_t>(first + *settings_.band, rows()); ++j)
      columns.push_back(static_cast<int>(j));
    return columns;
  }
  // The gaps between blocks are geometric.
  std::mt19937_64 random(2 * row + which);
  const auto gap = [&] {
    const double uniform = (static_cast<double>(random() >> 11U) + 0.5) * 0x1p-53;
    return static_cast<std::int64_t>(
        std::min<double>(std::log(uniform) / std::log1p(-settings_.occupancy), rows()));
  };
  for (std::int64_t j = gap(); j < rows(); j += 1 + gap()) columns.push_back(static_cast<int>(j));
  return columns;
}

template <class T>
BlockMatrix<T> BlockProblem::factor(int which) const {
  const BlockGrid& grid = layout_.grid();
  BlockList<T> list;
  for (int i = 0; i < rows(); ++i) {
    if (layout_.block_rows().owners[i] != grid.row()) continue;
    for (const int j : columns_in_row(which, i)) {
      if (layout_.block_columns().owners[j] == grid.column()) list.add(i, j, {});
    }
  }
  BlockMatrix<T> matrix = assemble(layout_, list);
  fill(grid.device(), matrix.view(), which, decay_);
  return matrix;
}

std::vector<double> BlockProblem::product_block(int row, int column) const {
  const std::vector<int>& sizes = layout_.block_rows().sizes;
  const int m = sizes[row];
  const int n = sizes[column];
  const auto block = [&](int which, int i, int j) {
    std::vector<double> values(static_cast<std::size_t>(sizes[i]) * sizes[j]);
    const auto area = static_cast<int>(values.size());
    for (int e = 0; e < area; ++e) values[e] = element_of(which, i, j, e, area, decay_);
    return values;
  };
  std::vector<double> sum(static_cast<std::size_t>(m) * n);
  for (const int k : columns_in_row(0, row)) {
    const std::vector<int> columns = columns_in_row(1, k);
    if (!std::binary_search(columns.begin(), columns.end(), column)) continue;
    const std::vector<double> a = block(0, row, k);
    const std::vector<double> b = block(1, k, column);
    for (int e = 0; e < m * n; ++e) {
      for (int l = 0; l < sizes[k]; ++l) sum[e] += a[e % m + l * m] * b[l + e / m * sizes[k]];
    }
  }
  return sum;
}

template <class T>
double BlockProblem::error_of(const BlockMatrix<T>& product) const {
  constexpr int kSamples = 24;
  const Communicator& ranks = layout_.grid().communicator();
  double largest = 0;
  for (int sample = 0; sample < kSamples; ++sample) {
    // A block that has a product, in rows from the first to the last.
    const auto i = static_cast<int>(std::int64_t{rows() - 1} * sample / (kSamples - 1));
    const std::vector<int> inner = columns_in_row(0, i);
    if (inner.empty()) continue;
    const std::vector<int> columns = columns_in_row(1, inner[inner.size() / 2]);
    if (columns.empty()) continue;
    const int j = columns[(columns.size() - 1) * (sample * 7 % kSamples) / (kSamples - 1)];
    if (layout_.owner(i, j) != ranks.rank()) continue;
    const std::vector<double> expected = product_block(i, j);
    const std::vector<T> found =
        product.local_block(i, j).value_or(std::vector<T>(expected.size()));
    double norm = 0;
    double difference = 0;
    for (std::size_t e = 0; e < expected.size(); ++e) {
      norm = std::hypot(norm, expected[e]);
      difference = std::hypot(difference, expected[e] - found[e]);
    }
    const double error = expected.empty() ? 0 : (difference - 2 * settings_.filter) / norm;
    largest = std::isnan(error) ? HUGE_VAL : std::max(largest, error);
  }
  return ranks.max(largest);
}

template BlockMatrix<float> BlockProblem::factor(int) const;
template BlockMatrix<double> BlockProblem::factor(int) const;
template double BlockProblem::error_of(const BlockMatrix<float>&) const;
template double BlockProblem::error_of(const BlockMatrix<double>&) const;

}  // namespace latko::detail
