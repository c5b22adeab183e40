#pragma once

#include <latko/core/detail/block/block_values.hpp>

namespace latko {

/// Blocks in host memory, in any order. Their values lie end to end, each block by columns.
template <class T>
struct BlockList {
  std::vector<int> rows = {};
  std::vector<int> columns = {};
  std::vector<T> values = {};

  void add(int block_row, int block_column, const std::vector<T>& block) {
    rows.push_back(block_row);
    columns.push_back(block_column);
    values.insert(values.end(), block.begin(), block.end());
  }
};

namespace detail {

/// A number that no call has returned before.
std::uint64_t new_revision();

}  // namespace detail

/// A sparse matrix of dense blocks, spread over a grid of ranks and held on their devices. T is
/// float, double or std::complex<double>. comms/block_assembly.hpp fills one.
template <class T>
class BlockMatrix {
 public:
  /// With no blocks.
  explicit BlockMatrix(const BlockLayout& layout);

  // A copy is costly, so it has a name.
  BlockMatrix(const BlockMatrix&) = delete;
  BlockMatrix& operator=(const BlockMatrix&) = delete;
  BlockMatrix(BlockMatrix&&) noexcept = default;
  BlockMatrix& operator=(BlockMatrix&&) noexcept = default;
  ~BlockMatrix() = default;
  /// Collective.
  BlockMatrix clone() const;

  const BlockLayout& layout() const { return layout_; }
  /// The stored blocks of all ranks, which with a symmetry are one triangle. Collective.
  std::int64_t blocks() const;

  /// Copies this rank's blocks to the host, in the order of rows and then columns.
  BlockList<T> local_blocks() const;
  /// Copies one to the host, by columns. It is empty if this rank does not store it.
  std::optional<std::vector<T>> local_block(int block_row, int block_column) const;

  /// This rank's blocks in device memory, for the application's kernels and unmanaged Views. It is
  /// good until a function of latko changes the matrix.
  BlockView<T> view() { return {local_.pattern.view(), local_.values.data()}; }
  BlockView<const T> view() const { return {local_.pattern.view(), local_.values.data()}; }
  std::int64_t local_values() const { return local_.pattern.values; }

  // For latko's own kernels.
  BlockMatrix(BlockLayout layout, detail::LocalMatrix<T> local)
      : layout_(std::move(layout)), local_(std::move(local)) {}
  const detail::LocalMatrix<T>& local() const { return local_; }
  /// The same, for a kernel that changes the values in place.
  const detail::LocalMatrix<T>& local_to_change() {
    revision_ = detail::new_revision();
    return local_;
  }
  /// It is another whenever a function of latko has changed the matrix.
  std::uint64_t revision() const { return revision_; }

 private:
  BlockLayout layout_;
  detail::LocalMatrix<T> local_;
  std::uint64_t revision_ = detail::new_revision();
};

namespace detail {

/// The result of a step that can fail on one rank alone. See Communicator::agree.
template <class Step>
auto agreed(const BlockGrid& grid, const Step& step) {
  std::optional<decltype(step())> result;
  grid.communicator().agree([&] { result.emplace(step()); });
  return std::move(result).value();  // NOLINT(bugprone-unchecked-optional-access): agree throws.
}

}  // namespace detail
}  // namespace latko
