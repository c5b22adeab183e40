#include "file_shares.hpp"

#include <algorithm>
#include <climits>
#include <numeric>
#include <utility>

#include <latko/core/detail/runtime/observer.hpp>
#include <latko/core/error.hpp>

namespace latko::detail {
namespace {

constexpr std::size_t kLargestShareBytes = std::size_t{8} << 20U;

template <class Portions>
void exchange_portions(const Communicator& group, const char* source, const Portions& sent,
                       char* target, const Portions& received) {
  const MpiWait wait;
  check_mpi(MPI_Alltoallv(source, sent.bytes.data(), sent.starts.data(), MPI_BYTE, target,
                          received.bytes.data(), received.starts.data(), MPI_BYTE, group.handle()),
            "MPI_Alltoallv");
}

std::vector<int> starts_of(const std::vector<int>& lengths) {
  std::vector<int> starts(lengths.size());
  std::partial_sum(lengths.begin(), lengths.end() - 1, starts.begin() + 1);
  return starts;
}

}  // namespace

FileShares::FileShares(Communicator ranks, const FileBlock& block, std::size_t site_bytes)
    : ranks_(std::move(ranks)),
      block_(block),
      row_bytes_(block.extent[0] * site_bytes),
      most_sites_(std::clamp(static_cast<std::int64_t>(kLargestShareBytes / site_bytes), stride(1),
                             volume_of(block.extent))) {
  require(row_bytes_ <= INT_MAX, "a row of {} bytes is too long for MPI", row_bytes_);
  // Whole time slices are stretches already.
  if (stride(kTime) * block.size[kTime] == volume_of(block.size)) return;
  ranks_.agree([&] {
    share_.resize(most_sites_ * site_bytes);
    by_owner_.resize(share_.size());
  });
}

std::int64_t FileShares::stride(int axis) const {
  return axis == 0 ? 1 : stride(axis - 1) * block_.extent[axis - 1];
}

std::vector<SiteSpan> FileShares::boxes_of(SiteSpan rows) const {
  std::vector<SiteSpan> boxes;
  while (rows.count > 0) {
    int axis = kTime;
    while (rows.first % stride(axis) != 0 || stride(axis) > std::min(rows.count, most_sites_))
      --axis;
    const std::int64_t length = std::min<std::int64_t>(
        rows.count / stride(axis),
        block_.extent[axis] - coordinate_of(rows.first, block_.extent)[axis]);
    // Equal parts leave no small rest.
    const std::int64_t parts = (length - 1) / (most_sites_ / stride(axis)) + 1;
    const std::int64_t sites = ((length - 1) / parts + 1) * stride(axis);
    boxes.push_back({rows.first, sites});
    rows = {rows.first + sites, rows.count - sites};
  }
  return boxes;
}

FileShares::Plan FileShares::plan_for(const SiteSpan& box) {
  const auto& [size, extent, origin] = block_;
  int axis = kTime;
  while (box.first % stride(axis) != 0 || box.count % stride(axis) != 0) --axis;
  Coordinate grid{1, 1, 1, 1};
  Coordinate corner = origin;
  for (int mu = 0; mu < axis; ++mu) {
    grid[mu] = size[mu] / extent[mu];
    corner[mu] = 0;
  }
  const std::int64_t start = index_of(corner + coordinate_of(box.first, extent), size);
  if (volume_of(grid) == 1) return {nullptr, start, {}, {}, {}};

  const auto block_of = [&](Coordinate x) {
    for (int mu = 0; mu < kDimensions; ++mu) x[mu] /= block_.extent[mu];
    return x;
  };
  const auto owner_of = [&](Coordinate x) {
    for (int mu = axis; mu < kDimensions; ++mu) x[mu] = 0;
    return static_cast<int>(index_of(block_of(x), grid));
  };
  std::optional<Communicator>& group = groups_[axis];
  if (!group)
    group = ranks_.split(static_cast<int>(index_of(block_of(corner), block_of(size))),
                         owner_of(origin));
  const Portions none{std::vector<int>(group->size()), {}};
  Plan plan{&*group, start + group->rank() * box.count, none, none, {}};
  const auto row_bytes = static_cast<int>(row_bytes_);
  std::vector<int> owners;
  for (std::int64_t site = 0; site < box.count; site += extent[0]) {
    // A rank's rows are in the file's order, so those of one share follow each other.
    const std::int64_t place = index_of(origin + coordinate_of(box.first + site, extent), size);
    plan.own.bytes[(place - start) / box.count] += row_bytes;
    owners.push_back(owner_of(coordinate_of(plan.place + site, size)));
    plan.share.bytes[owners.back()] += row_bytes;
  }
  plan.own.starts = starts_of(plan.own.bytes);
  plan.share.starts = starts_of(plan.share.bytes);
  std::vector<int> next = plan.share.starts;
  for (const int owner : owners)
    plan.row_starts.push_back(std::exchange(next[owner], next[owner] + row_bytes));
  return plan;
}

void FileShares::read(const SiteSpan& box, char* own, const Move& read_share) {
  const Plan plan = plan_for(box);
  if (plan.group == nullptr) return read_share(plan.place, box.count, own);
  read_share(plan.place, box.count, share_.data());
  for (std::size_t row = 0; row < plan.row_starts.size(); ++row)
    std::copy_n(&share_[row * row_bytes_], row_bytes_, &by_owner_[plan.row_starts[row]]);
  exchange_portions(*plan.group, by_owner_.data(), plan.share, own, plan.own);
}

void FileShares::write(const SiteSpan& box, char* own, const Move& write_share) {
  const Plan plan = plan_for(box);
  if (plan.group == nullptr) return write_share(plan.place, box.count, own);
  exchange_portions(*plan.group, own, plan.own, by_owner_.data(), plan.share);
  for (std::size_t row = 0; row < plan.row_starts.size(); ++row)
    std::copy_n(&by_owner_[plan.row_starts[row]], row_bytes_, &share_[row * row_bytes_]);
  write_share(plan.place, box.count, share_.data());
}

}  // namespace latko::detail
