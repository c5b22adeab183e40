#include <latko/io/matrix_market.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <unordered_map>

#include <latko/comms/block_assembly.hpp>
#include <latko/core/profiler.hpp>
#include <latko/io/detail/staged_file.hpp>

#include "input_file.hpp"
#include "matrix_market_parser.hpp"

namespace latko {
namespace {

using detail::require;

/// Runs `action(parser)` on every rank.
template <class Action>
void with_parser(const std::filesystem::path& path, const Communicator& communicator,
                 const Action& action) {
  communicator.agree([&] {
    detail::naming_the_file(path, [&] {
      detail::InputFile file(path);
      detail::MatrixMarketParser parser(file.stream());
      action(parser);
    });
  });
}

/// The block that holds a row or column. It remembers the last, as files are mostly in order.
class BlockFinder {
 public:
  explicit BlockFinder(const detail::Axis& axis) : starts_(axis.starts()) {}

  int find(std::int64_t index) {
    if (index < starts_[block_] || index >= starts_[block_ + 1])
      block_ = static_cast<int>(std::upper_bound(starts_.begin(), starts_.end(), index) -
                                starts_.begin()) -
               1;
    return block_;
  }
  std::int64_t start() const { return starts_[block_]; }
  std::int64_t size() const { return starts_[block_ + 1] - starts_[block_]; }

 private:
  const std::vector<std::int64_t>& starts_;
  int block_ = 0;
};

template <class T>
BlockList<T> read_own_blocks(detail::MatrixMarketParser& parser, const BlockLayout& layout) {
  const MatrixShape& shape = parser.shape();
  require(shape.rows == layout.rows() && shape.columns == layout.columns(), "its matrix is ",
          shape.rows, " x ", shape.columns, ", but the blocks cover ", layout.rows(), " x ",
          layout.columns());
  require(detail::kIsComplex<T> || !shape.is_complex,
          "its matrix is complex, and a real one was asked for");
  BlockFinder rows(*layout.row_axis());
  BlockFinder columns(*layout.column_axis());
  const int rank = layout.grid().communicator().rank();
  BlockList<T> list;
  std::unordered_map<std::int64_t, std::size_t> offsets;
  parser.read_entries([&](const detail::MatrixEntry& entry) {
    const int i = rows.find(entry.row);
    const int j = columns.find(entry.column);
    if (layout.owner(i, j) != rank) return;
    const auto [block, is_new] =
        offsets.try_emplace(std::int64_t{i} * kMostBlockRows + j, list.values.size());
    if (is_new) list.add(i, j, std::vector<T>(rows.size() * columns.size()));
    T& element = list.values[block->second + (entry.row - rows.start()) +
                             (entry.column - columns.start()) * rows.size()];
    if constexpr (detail::kIsComplex<T>) {
      element += entry.value;
    } else {
      element += static_cast<T>(entry.value.real());
      require(std::isfinite(element), "its entry (", entry.row + 1, ", ", entry.column + 1,
              ") is too large for this precision");
    }
  });
  return list;
}

template <class Number>
void append(std::string& text, Number number, char separator) {
  std::array<char, 32> digits{};
  text.append(digits.data(),
              std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  text += separator;
}

template <class T>
void write_entries(std::ostream& file, const BlockLayout& layout, const BlockList<T>& list) {
  const std::vector<std::int64_t>& rows = layout.row_axis()->starts();
  const std::vector<std::int64_t>& columns = layout.column_axis()->starts();
  auto value = list.values.begin();
  std::string text;
  for (std::size_t b = 0; b < list.rows.size(); ++b) {
    for (std::int64_t j = columns[list.columns[b]]; j < columns[list.columns[b] + 1]; ++j) {
      text.clear();
      for (std::int64_t i = rows[list.rows[b]]; i < rows[list.rows[b] + 1]; ++i, ++value) {
        if (*value == T{0}) continue;
        append(text, i + 1, ' ');
        append(text, j + 1, ' ');
        append(text, std::real(*value), detail::kIsComplex<T> ? ' ' : '\n');
        if (detail::kIsComplex<T>) append(text, std::imag(*value), '\n');
      }
      file << text;
    }
  }
}

}  // namespace

MatrixShape read_matrix_shape(const std::filesystem::path& path, const Communicator& communicator) {
  MatrixShape shape;
  with_parser(path, communicator,
              [&](const detail::MatrixMarketParser& parser) { shape = parser.shape(); });
  return shape;
}

template <class T>
BlockMatrix<T> read_matrix(const std::filesystem::path& path, const BlockLayout& layout) {
  const Region region("read matrix", RegionKind::files);
  BlockList<T> list;
  with_parser(path, layout.grid().communicator(), [&](detail::MatrixMarketParser& parser) {
    list = read_own_blocks<T>(parser, layout);
  });
  return assemble(layout, list);
}

template <class T>
void write_matrix(const std::filesystem::path& path, const BlockMatrix<T>& matrix) {
  const Region region("write matrix", RegionKind::files);
  const BlockLayout& layout = matrix.layout();
  const Communicator& ranks = layout.grid().communicator();
  const detail::StagedFile staged(path, ranks);
  const BlockList<T> list = detail::agreed(layout.grid(), [&] { return matrix.local_blocks(); });
  const std::uint64_t entries = ranks.sum(static_cast<std::uint64_t>(
      list.values.size() - std::count(list.values.begin(), list.values.end(), T{0})));
  for (int rank = 0; rank < ranks.size(); ++rank) {
    staged.write_on(rank, [&](const std::filesystem::path& temporary) {
      std::ofstream file(temporary, std::ios::binary | std::ios::app);
      if (rank == 0) {
        file << detail::concat("%%MatrixMarket matrix coordinate ",
                               detail::kIsComplex<T> ? "complex" : "real", " general\n",
                               layout.rows(), ' ', layout.columns(), ' ', entries, '\n');
      }
      write_entries(file, layout, list);
      detail::StagedFile::close(file);
    });
  }
  staged.commit();
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define LATKO_INSTANTIATE(T)                                                             \
  template BlockMatrix<T> read_matrix(const std::filesystem::path&, const BlockLayout&); \
  template void write_matrix(const std::filesystem::path&, const BlockMatrix<T>&);
// NOLINTEND(bugprone-macro-parentheses)
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)

}  // namespace latko
