#include <latko/comms/block_editor.hpp>

#include <algorithm>
#include <utility>

#include <latko/comms/detail/block/block_triangle.hpp>

namespace latko {
namespace {

std::int64_t key_of(int block_row, int block_column) {
  return std::int64_t{block_row} * kMostBlockRows + block_column;
}

std::size_t area_of(const BlockLayout& layout, int block_row, int block_column) {
  return static_cast<std::size_t>(layout.block_rows().sizes[block_row]) *
         layout.block_columns().sizes[block_column];
}

template <class T>
std::vector<T> mirror_image(const std::vector<T>& block, std::size_t rows,
                            [[maybe_unused]] Transpose mirror) {
  std::vector<T> image(block.size());
  for (std::size_t e = 0; e < block.size(); ++e) {
    T value = block[e];
    if constexpr (detail::kIsComplex<T>) {
      if (mirror == Transpose::conjugate) value = std::conj(value);
    }
    image[e / rows + e % rows * (block.size() / rows)] = value;
  }
  return image;
}

}  // namespace

void detail::require_editable(const BlockLayout& layout, int block_row, int block_column,
                              int first_index) {
  require_block(layout, block_row, block_column, first_index);
  require(layout.symmetry() == Symmetry::general || block_row <= block_column,
          "block ({}, {}) is under the diagonal of a matrix that stores its upper triangle; give "
          "block ({}, {})",
          block_row, block_column, block_column, block_row);
}

template <class T>
T* BlockEditor<T>::Blocks::find(int block_row, int block_column) {
  const auto found = place.find(key_of(block_row, block_column));
  return found == place.end() ? nullptr : list.values.data() + found->second;
}

template <class T>
T* BlockEditor<T>::Blocks::find_or_add(int block_row, int block_column, std::size_t area) {
  if (place.count(key_of(block_row, block_column)) == 0) {
    // Even blocks without elements then have an address.
    list.values.reserve(1);
    list.add(block_row, block_column, std::vector<T>(area));
    place[key_of(block_row, block_column)] = list.values.size() - area;
  }
  return find(block_row, block_column);
}

template <class T>
std::size_t BlockEditor<T>::checked_area(int block_row, int block_column, std::size_t given) const {
  const BlockLayout& layout = matrix_->layout();
  detail::require_editable(layout, block_row, block_column);
  detail::require(given == area_of(layout, block_row, block_column),
                  "block ({}, {}) is {} x {}, but {} values are given", block_row, block_column,
                  layout.block_rows().sizes[block_row], layout.block_columns().sizes[block_column],
                  given);
  return given;
}

template <class T>
void BlockEditor<T>::put(int block_row, int block_column, const std::vector<T>& values) {
  const std::size_t area = checked_area(block_row, block_column, values.size());
  std::copy_n(values.begin(), area, puts_.find_or_add(block_row, block_column, area));
  if (T* sum = sums_.find(block_row, block_column)) std::fill_n(sum, area, T{0});
}

template <class T>
void BlockEditor<T>::add(int block_row, int block_column, const std::vector<T>& values) {
  const std::size_t area = checked_area(block_row, block_column, values.size());
  T* sum = sums_.find_or_add(block_row, block_column, area);
  std::transform(values.begin(), values.end(), sum, sum, std::plus<>());
}

template <class T>
void BlockEditor<T>::reserve(int block_row, int block_column) {
  detail::require_editable(matrix_->layout(), block_row, block_column);
  sums_.find_or_add(block_row, block_column, area_of(matrix_->layout(), block_row, block_column));
}

template <class T>
void BlockEditor<T>::require_current() const {
  detail::require(!is_in_place_ || fetched_revision_ == matrix_->revision(),
                  "the matrix was changed while an editor held its blocks; between blocks() and "
                  "finalize(), change it only through the editor");
}

template <class T>
void BlockEditor<T>::fetch() {
  require_current();
  if (fetched_revision_ == matrix_->revision()) return;
  const BlockLayout& layout = matrix_->layout();
  BlockList<T> own = matrix_->local_blocks();
  values_ = std::move(own.values);
  // Even blocks without elements then have an address.
  values_.reserve(1);
  stored_.clear();
  T* values = values_.data();
  for (std::size_t b = 0; b < own.rows.size(); ++b) {
    const int i = own.rows[b];
    const int j = own.columns[b];
    stored_.push_back(
        {i, j, layout.block_rows().sizes[i], layout.block_columns().sizes[j], values});
    values += area_of(layout, i, j);
  }
  fetched_revision_ = matrix_->revision();
}

template <class T>
std::optional<std::vector<T>> BlockEditor<T>::get(int block_row, int block_column) {
  const BlockLayout& layout = matrix_->layout();
  if (layout.owner(block_row, block_column) != layout.grid().communicator().rank()) return {};
  const Transpose mirror = detail::mirror_of<T>(layout.symmetry());
  const bool is_image = mirror != Transpose::no && block_row > block_column;
  if (is_image) std::swap(block_row, block_column);
  fetch();
  const auto stored =
      std::lower_bound(stored_.begin(), stored_.end(), key_of(block_row, block_column),
                       [](const HostBlock<T>& block, std::int64_t key) {
                         return key_of(block.block_row, block.block_column) < key;
                       });
  const bool is_stored = stored != stored_.end() && stored->block_row == block_row &&
                         stored->block_column == block_column;
  const T* given = puts_.find(block_row, block_column);
  const T* sum = sums_.find(block_row, block_column);
  if (!is_stored && given == nullptr && sum == nullptr) return {};
  std::vector<T> block(area_of(layout, block_row, block_column));
  if (given != nullptr || is_stored)
    std::copy_n(given != nullptr ? given : stored->values, block.size(), block.begin());
  if (sum != nullptr) std::transform(block.begin(), block.end(), sum, block.begin(), std::plus<>());
  return is_image ? mirror_image(block, layout.block_rows().sizes[block_row], mirror) : block;
}

template <class T>
const std::vector<HostBlock<T>>& BlockEditor<T>::blocks() {
  fetch();
  is_in_place_ = true;
  return stored_;
}

template <class T>
detail::LocalMatrix<T> BlockEditor<T>::edited() const {
  const BlockLayout& layout = matrix_->layout();
  const BlockGrid& grid = layout.grid();
  const auto delivered = [&](const Blocks& blocks, detail::Repeats repeats) {
    const auto given = detail::agreed(
        grid, [&] { return detail::sorted_blocks(layout, detail::arrays_of(blocks.list)); });
    return detail::deliver(layout, given, Transpose::no, repeats);
  };
  const detail::LocalMatrix<T> puts = delivered(puts_, detail::Repeats::refused);
  const detail::LocalMatrix<T> sums = delivered(sums_, detail::Repeats::added);
  return detail::agreed(grid, [&] {
    detail::LocalMatrix<T> old = matrix_->local();
    require_current();
    if (is_in_place_) {
      old.values = grid.device().copy_of("block values", values_.data(), old.pattern.values,
                                         detail::Memory::pinned_host);
    }
    auto result = spread_over(united(united(old.pattern, puts.pattern), sums.pattern), 1, old);
    scatter(result, puts.pattern.list(), puts.values.data());
    scatter(result, sums.pattern.list(), sums.values.data(), {1, Transpose::no, true});
    return result;
  });
}

template <class T>
void BlockEditor<T>::finalize() {
  const BlockEditor changes = std::exchange(*this, BlockEditor(*matrix_));
  const detail::LocalMatrix<T> result = changes.edited();
  detail::settle_diagonal_blocks(matrix_->layout(), result);
  *matrix_ = {matrix_->layout(), result};
}

template class BlockEditor<float>;
template class BlockEditor<double>;
template class BlockEditor<std::complex<double>>;

}  // namespace latko
