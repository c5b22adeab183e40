#pragma once

#include <map>

#include <latko/core/block_layout.hpp>
#include <latko/core/detail/block/workspace.hpp>

namespace latko::detail {

/// Arrays with an entry for each block row, or each block column.
struct AxisView {
  const int* size;
  const int* owner;
  const int* size_class;
  const std::int64_t* start;  ///< the first row of each, and then the order
};

/// Runs of neighbouring blocks, each of which is a block of another axis.
struct AxisTiles {
  BlockLayout::SharedAxis tiles;
  BlockLayout::SharedAxis blocks;  ///< with the owners of their tiles; null if they have those
  Pooled<int> tile_of;             ///< each block
  Pooled<int> first_block;         ///< of each tile, and then the number of blocks
};

/// A BlockAxis that has been checked and completed, on the host and on the device.
class Axis {
 public:
  /// Flops are counted for each triple of size classes. A class is one size, unless there are more
  /// sizes than this.
  static constexpr int kMostClasses = 32;

  /// Shares `axis` among `parts` owners, of which this rank is `own_part`.
  Axis(Workspace device, BlockAxis axis, int parts, int own_part);

  const BlockAxis& blocks() const { return axis_; }
  int count() const { return static_cast<int>(axis_.sizes.size()); }
  int own_count() const { return own_count_; }
  const std::vector<std::int64_t>& starts() const { return starts_; }
  /// The largest size in each class, in rising order.
  const std::vector<int>& class_sizes() const { return class_sizes_; }
  int largest() const { return class_sizes_.empty() ? 0 : class_sizes_.back(); }

  AxisView view(const Workspace& space) const;

  /// Each has as many blocks as fit in `side`, and at least one. They are made once.
  const AxisTiles& tiles(int side) const;

 private:
  void classify();

  template <class T>
  Pooled<T> upload(const std::vector<T>& list) const {
    return device_.copy_of("block axis", list.data(), static_cast<std::int64_t>(list.size()),
                           Memory::pinned_host);
  }

  Workspace device_;
  int parts_;
  int own_part_;
  BlockAxis axis_;
  std::vector<int> classes_;
  std::vector<std::int64_t> starts_;
  std::vector<int> class_sizes_;
  int own_count_ = 0;
  Pooled<int> device_sizes_;
  Pooled<int> device_owners_;
  Pooled<int> device_classes_;
  Pooled<std::int64_t> device_starts_;
  mutable std::map<int, AxisTiles> tiles_;
};

}  // namespace latko::detail
