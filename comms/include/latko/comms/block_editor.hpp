// Changes a block-sparse matrix one block at a time, from the host.
#pragma once

#include <unordered_map>

#include <latko/core/block_matrix.hpp>

namespace latko {

/// A block in host memory. Element (r, c) is `values[r + c * rows]`.
template <class T>
struct HostBlock {
  int block_row;
  int block_column;
  int rows;
  int columns;
  T* values;
};

/// Collects changes on the host, and `finalize` applies them all at once. Only that is collective.
/// Any rank may change any block, but with a symmetry only those on and above the diagonal. The
/// matrix must outlive the editor. If another function changes it between `blocks` and `finalize`,
/// the editor refuses to go on, as one of the two changes would be lost.
template <class T>
class BlockEditor {
 public:
  explicit BlockEditor(BlockMatrix<T>& matrix) : matrix_(&matrix) {}
  BlockEditor(const BlockEditor&) = delete;
  BlockEditor& operator=(const BlockEditor&) = delete;
  BlockEditor(BlockEditor&&) noexcept = default;
  BlockEditor& operator=(BlockEditor&&) noexcept = default;
  ~BlockEditor() = default;

  /// Replaces a block, and what this rank has added to it so far. Only one rank may put it.
  void put(int block_row, int block_column, const std::vector<T>& values);
  /// Adds to a block, or to zeros if there is none. All ranks may add to one.
  void add(int block_row, int block_column, const std::vector<T>& values);
  /// Makes a block of zeros if there is none.
  void reserve(int block_row, int block_column);

  /// A block that this rank owns, or its mirror image, with this rank's changes. It is empty if
  /// there is no such block, or if another rank owns it.
  std::optional<std::vector<T>> get(int block_row, int block_column);

  /// The blocks that this rank stores, in the order of rows and then columns. Their values may be
  /// changed in place until `finalize`. They do not show what has been put or added since the last.
  const std::vector<HostBlock<T>>& blocks();

  /// Whether this rank has changes to apply.
  bool has_changes() const { return is_in_place_ || !puts_.place.empty() || !sums_.place.empty(); }

  /// Takes the changes in place, then what was put, and then the sums. If it throws, the matrix is
  /// as it was. Either way, the editor starts afresh.
  void finalize();

 private:
  struct Blocks {
    BlockList<T> list;
    std::unordered_map<std::int64_t, std::size_t> place;  // of a block's values

    T* find(int block_row, int block_column);
    /// A new one is of zeros.
    T* find_or_add(int block_row, int block_column, std::size_t area);
  };

  std::size_t checked_area(int block_row, int block_column, std::size_t given) const;
  void fetch();
  void require_current() const;
  detail::LocalMatrix<T> edited() const;

  BlockMatrix<T>* matrix_;
  Blocks puts_;
  Blocks sums_;
  // This rank's blocks, once they are asked for:
  std::optional<std::uint64_t> fetched_revision_;
  std::vector<T> values_;
  std::vector<HostBlock<T>> stored_;
  bool is_in_place_ = false;
};

namespace detail {

/// Throws an InputError that names the block unless an editor may change it.
void require_editable(const BlockLayout& layout, int block_row, int block_column,
                      int first_index = 0);

}  // namespace detail
}  // namespace latko
