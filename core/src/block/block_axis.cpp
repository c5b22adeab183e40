#include <latko/core/detail/block/block_axis.hpp>

#include <algorithm>
#include <map>

#include <latko/core/error.hpp>

namespace latko {
namespace {

using detail::require;

void check_size(int size) {
  require(size >= 0 && size <= kLargestBlock, "a block size must be 0 to {}, not {}", kLargestBlock,
          size);
}

void check_count(std::size_t count) {
  require(count <= kMostBlockRows,
          "a matrix may have up to {} block rows and columns; take larger blocks", kMostBlockRows);
}

/// Round-robin for each size apart, so that no repeating pattern gives one owner all large blocks.
std::vector<int> round_robin(const std::vector<int>& sizes, int parts) {
  std::map<int, int> turns;
  std::vector<int> owners;
  owners.reserve(sizes.size());
  for (const int size : sizes)
    owners.push_back(turns.emplace(size, static_cast<int>(turns.size())).first->second++ % parts);
  return owners;
}

}  // namespace

std::vector<int> repeat_blocks(const std::vector<int>& pattern, std::int64_t order) {
  std::int64_t period = 0;
  for (const int size : pattern) {
    check_size(size);
    period += size;
  }
  if (period == 0) throw InputError("a pattern of block sizes needs one that is not zero");
  check_count(static_cast<std::size_t>(std::max<std::int64_t>(order, 0) / period) * pattern.size());
  std::vector<int> sizes;
  std::int64_t covered = 0;
  while (covered < order) covered += sizes.emplace_back(pattern[sizes.size() % pattern.size()]);
  if (covered != order) {
    throw InputError(detail::formatted(
        "the block pattern does not cover a size of {}: repeated, it covers {} or {}", order,
        sizes.empty() ? 0 : covered - sizes.back(), covered));
  }
  return sizes;
}

detail::Axis::Axis(Workspace device, BlockAxis axis, int parts, int own_part)
    : device_(std::move(device)),
      parts_(parts),
      own_part_(own_part),
      axis_(std::move(axis)),
      starts_{0} {
  check_count(axis_.sizes.size());
  for (const int size : axis_.sizes) {
    check_size(size);
    starts_.push_back(starts_.back() + size);
  }
  if (axis_.owners.empty()) axis_.owners = round_robin(axis_.sizes, parts);
  require(axis_.owners.size() == axis_.sizes.size(), "there are {} block sizes, but {} owners",
          axis_.sizes.size(), axis_.owners.size());
  for (const int owner : axis_.owners) {
    require(owner >= 0 && owner < parts, "an owner must be 0 to {} on this grid of ranks, not {}",
            parts - 1, owner);
    if (owner == own_part) ++own_count_;
  }
  classify();
  device_sizes_ = upload(axis_.sizes);
  device_owners_ = upload(axis_.owners);
  device_classes_ = upload(classes_);
  device_starts_ = upload(starts_);
}

void detail::Axis::classify() {
  std::map<int, int> class_of;
  for (const int size : axis_.sizes) class_of[size] = 0;
  const auto distinct = static_cast<int>(class_of.size());
  const int classes = std::min(distinct, kMostClasses);
  class_sizes_.resize(classes);
  int rank = 0;
  for (auto& [size, index] : class_of) {
    index = rank++ * classes / distinct;
    class_sizes_[index] = size;
  }
  for (const int size : axis_.sizes) classes_.push_back(class_of[size]);
}

const detail::AxisTiles& detail::Axis::tiles(int side) const {
  if (const auto found = tiles_.find(side); found != tiles_.end()) return found->second;
  std::vector<int> sizes;
  std::vector<int> tile_of;
  std::vector<int> first_block;
  for (int block = 0; block < count(); ++block) {
    if (sizes.empty() || sizes.back() + axis_.sizes[block] > side) {
      sizes.push_back(0);
      first_block.push_back(block);
    }
    sizes.back() += axis_.sizes[block];
    tile_of.push_back(static_cast<int>(sizes.size()) - 1);
  }
  first_block.push_back(count());
  AxisTiles made{std::make_shared<Axis>(device_, BlockAxis{sizes}, parts_, own_part_), nullptr,
                 upload(tile_of), upload(first_block)};
  BlockAxis moved{axis_.sizes};
  for (const int tile : tile_of) moved.owners.push_back(made.tiles->blocks().owners[tile]);
  if (moved.owners != axis_.owners)
    made.blocks = std::make_shared<Axis>(device_, moved, parts_, own_part_);
  return tiles_[side] = made;
}

detail::AxisView detail::Axis::view(const Workspace& space) const {
  if (space.is_host())
    return {axis_.sizes.data(), axis_.owners.data(), classes_.data(), starts_.data()};
  return {device_sizes_.data(), device_owners_.data(), device_classes_.data(),
          device_starts_.data()};
}

}  // namespace latko
