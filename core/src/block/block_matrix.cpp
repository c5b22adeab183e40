#include <latko/core/block_matrix.hpp>

#include <algorithm>
#include <atomic>

namespace latko {

std::uint64_t detail::new_revision() {
  static std::atomic<std::uint64_t> last{0};
  return ++last;
}

template <class T>
BlockMatrix<T>::BlockMatrix(const BlockLayout& layout)
    : BlockMatrix(layout, detail::LocalMatrix<T>::on(detail::empty_pattern(
                              detail::frame_of(layout, layout.grid().device())))) {}

template <class T>
BlockMatrix<T> BlockMatrix<T>::clone() const {
  return {layout_, detail::agreed(layout_.grid(),
                                  [&] { return detail::spread_over(local_.pattern, 1, local_); })};
}

template <class T>
std::int64_t BlockMatrix<T>::blocks() const {
  return static_cast<std::int64_t>(
      layout_.grid().communicator().sum(static_cast<std::uint64_t>(local_.pattern.blocks)));
}

template <class T>
BlockList<T> BlockMatrix<T>::local_blocks() const {
  const detail::Workspace& space = local_.pattern.space;
  const BlockView<const T> own = view();
  return {space.fetch(own.row, own.blocks), space.fetch(own.column, own.blocks),
          space.fetch(own.values, local_values())};
}

template <class T>
std::optional<std::vector<T>> BlockMatrix<T>::local_block(int block_row, int block_column) const {
  if (layout_.owner(block_row, block_column) != layout_.grid().communicator().rank()) return {};
  const detail::Workspace& space = local_.pattern.space;
  const BlockView<const T> own = view();
  const std::vector<std::int64_t> range = space.fetch(own.row_start + block_row, 2);
  const std::vector<int> columns = space.fetch(own.column + range[0], range[1] - range[0]);
  const auto found = std::find(columns.begin(), columns.end(), block_column);
  if (found == columns.end()) return {};
  const std::vector<std::int64_t> offsets =
      space.fetch(own.offset + range[0] + (found - columns.begin()), 2);
  return space.fetch(own.values + offsets[0], offsets[1] - offsets[0]);
}

template class BlockMatrix<float>;
template class BlockMatrix<double>;
template class BlockMatrix<std::complex<double>>;

}  // namespace latko
