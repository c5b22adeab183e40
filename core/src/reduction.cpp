#include <latko/core/detail/reduction.hpp>

#include <algorithm>
#include <numeric>

#include <latko/core/detail/transfer.hpp>
#include <latko/core/launch.hpp>

namespace latko::detail {
namespace {

// Each row is cut into a few branches. The device adds within them, and the host across them.
constexpr int kLeastPerBranch = 256;
constexpr int kMostBranches = 64;

struct AddBranches {
  const double* table;
  double* sums;
  int row_length;
  int branches;

  LATKO_INLINE void operator()(int item) const {
    const int branch = item / kTileCells;
    const int thread = item % kTileCells;
    const int branch_length = (row_length + branches - 1) / branches;
    const int begin = branch % branches * branch_length;
    const int end = begin + branch_length < row_length ? begin + branch_length : row_length;
    const double* row = table + static_cast<std::size_t>(branch / branches) * row_length;
    double sum = 0;
    for (int i = begin + thread; i < end; i += kTileCells) sum += row[i];
    sum = sum_over_tile(sum);
    if (thread == 0) sums[branch] = sum;
  }
};

}  // namespace

PartialSums Reduction::begin(int sums, int members, int slots) {
  sums_ = sums;
  entries_per_sum_ = static_cast<std::size_t>(members) * slots;
  const std::size_t table_bytes = sums * entries_per_sum_ * sizeof(double);
  if (table_.bytes() < table_bytes) table_ = Buffer(communicator_, "partial sums", table_bytes);
  const std::size_t branch_bytes = sizeof(double) * sums * members * kMostBranches;
  if (host_branches_.bytes() < branch_bytes) {
    branches_ = Buffer(communicator_, "sums", branch_bytes);
    host_branches_ = Buffer(communicator_, "sums", branch_bytes, Memory::pinned_host);
  }
  return {table_.data<double>(), slots, entries_per_sum_};
}

const double* Reduction::finish(int vectors) {
  const int rows = sums_ * vectors;
  const auto row_length = static_cast<int>(entries_per_sum_ / vectors);
  const int branches = std::clamp(row_length / kLeastPerBranch, 1, kMostBranches);
  const double entries = static_cast<double>(rows) * row_length;
  launch({"sum", entries, entries * sizeof(double)}, rows * branches * kTileCells,
         AddBranches{table_.data<double>(), branches_.data<double>(), row_length, branches});

  auto* sums = host_branches_.data<double>();
  copy_bytes(Route::device_to_host, sums, branches_.data(), sizeof(double) * rows * branches);
  const double* branch = sums;
  for (int row = 0; row < rows; ++row, branch += branches) {
    sums[row] = std::accumulate(branch, branch + branches, 0.0);
  }
  communicator_.sum(sums, rows);
  return sums;
}

}  // namespace latko::detail
