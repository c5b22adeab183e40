#include <latko/core/detail/device/reduction.hpp>

#include <algorithm>
#include <atomic>

#include <latko/core/detail/device/team_launch.hpp>
#include <latko/core/detail/runtime/observer.hpp>

#include "device_api.hpp"

namespace latko::detail {
namespace {

// Each row is cut into a few branches. The tile that is last to finish its branch adds them up.
constexpr int kLeastPerBranch = 1024;
constexpr int kMostBranches = 64;

// A NaN that no arithmetic makes.
constexpr std::uint64_t kNotYet = 0x7FF4DEADBEEF0001;

struct Branches {
  double sums[kMostBranches];
  int finished;  // zero between launches
};

struct AddRows {
  const double* table;
  Branches* rows;
  double* totals;
  int row_length;
  int branches;

  /// Stores a branch's sum. Returns, in every thread of the tile, whether the row is now complete.
  LATKO_INLINE bool store_branch(Branches& row, int branch, Lane thread, double sum) const {
    double is_last = 0;
    if (thread == 0) {
      row.sums[branch] = sum;
      Kokkos::memory_fence();
      if (Kokkos::atomic_fetch_add(&row.finished, 1) == branches - 1) is_last = 1;
    }
    return team_sum(is_last, thread) > 0;
  }

  LATKO_INLINE void operator()(int item, Lane thread) const {
    const int row = item / kTileCells / branches;
    const int branch = item / kTileCells % branches;
    const int branch_length = (row_length + branches - 1) / branches;
    const int begin = branch * branch_length;
    const int end = begin + branch_length < row_length ? begin + branch_length : row_length;
    const double* entries = table + static_cast<std::size_t>(row) * row_length;
    double sum = 0;
    LATKO_UNROLL_BY(32)
    for (int i = begin + thread; i < end; i += kTileCells) sum += entries[i];
    sum = team_sum(sum, thread);
    if (branches > 1) {
      if (!store_branch(rows[row], branch, thread, sum)) return;
      Kokkos::memory_fence();
      const volatile double* parts = rows[row].sums;
      sum = 0;
      // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): `start` limits the branches.
      for (int i = thread; i < branches; i += kTileCells) sum += parts[i];
      sum = team_sum(sum, thread);
      if (thread == 0) rows[row].finished = 0;
    }
    if (thread == 0) totals[row] = sum;
  }
};

}  // namespace

PartialSums Reduction::begin(int sums, int members, int slots) {
  deliver();
  sums_ = sums;
  entries_per_sum_ = static_cast<std::size_t>(members) * slots;
  const std::size_t table_bytes = sums * entries_per_sum_ * sizeof(double);
  if (table_.bytes() < table_bytes) table_ = Buffer(communicator_, "partial sums", table_bytes);
  const std::size_t rows = static_cast<std::size_t>(sums) * members;
  if (host_branches_.bytes() < rows * sizeof(double)) {
    branches_ = Buffer(communicator_, "sums", rows * sizeof(Branches));
    host_branches_ = Buffer(communicator_, "sums", rows * sizeof(double), Memory::pinned_host);
  }
  return {table_.data<double>(), slots, entries_per_sum_};
}

void Reduction::start(int vectors) {
  const int rows = rows_ = sums_ * vectors;
  const auto row_length = static_cast<int>(entries_per_sum_ / vectors);
  const int branches = std::clamp(row_length / kLeastPerBranch, 1, kMostBranches);
  const double entries = static_cast<double>(rows) * row_length;
  // The kernel writes to the host's memory itself, which is quicker than a copy and counts as one.
  auto* sums = host_branches_.data<double>();
  if (kUsesVendorApi) std::fill_n(host_branches_.data<std::uint64_t>(), rows, kNotYet);
  launch_in_teams<1, Start::directly>(
      {"sum", entries, entries * sizeof(double)}, rows * branches * kTileCells,
      AddRows{table_.data<double>(), branches_.data<Branches>(), sums, row_length, branches});
  CopyProfile& copies = mutable_profile().device_to_host;
  ++copies.count;
  copies.bytes += static_cast<std::int64_t>(sizeof(double)) * rows;
  if (Observer* observer = Observer::current()) observer->add_sums(sizeof(double) * rows);
}

const double* Reduction::wait() {
  // Polling the memory is quicker than querying the driver, and does not wait for later kernels.
  constexpr int kPollsPerQuery = 1 << 17;
  const volatile std::uint64_t* const bits = host_branches_.data<std::uint64_t>();
  const int awaited = kUsesVendorApi ? rows_ : 0;
  if (!kUsesVendorApi) synchronize();
  for (int row = 0; row < awaited; ++row) {
    for (unsigned polls = 1; bits[row] == kNotYet; ++polls) {
      if (polls % kPollsPerQuery != 0 || !device::is_idle(device::kernel_stream())) continue;
      synchronize();  // throws if the device has failed
      break;
    }
  }
  std::atomic_thread_fence(std::memory_order_acquire);
  auto* sums = host_branches_.data<double>();
  communicator_.sum(sums, rows_);
  return sums;
}

const double* Reduction::finish(int vectors) {
  start(vectors);
  return wait();
}

void Reduction::finish_into(std::vector<double>& result, int vectors) {
  start(vectors);
  pending_ = &result;
  if (!is_overlapping_) deliver();
}

void Reduction::deliver() {
  if (pending_ == nullptr) return;
  std::vector<double>& result = *std::exchange(pending_, nullptr);
  const double* sums = wait();
  result.assign(sums, sums + rows_);
}

}  // namespace latko::detail
