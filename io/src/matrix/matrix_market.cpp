#include <latko/io/matrix_market.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <unordered_map>
#include <utility>

#include <latko/comms/block_assembly.hpp>
#include <latko/core/device/memory.hpp>
#include <latko/core/profiler.hpp>
#include <latko/io/detail/staged_file.hpp>

#include "file/bytes.hpp"
#include "file/gzip_file.hpp"
#include "file/input_file.hpp"
#include "file/signatures.hpp"
#include "matrix_market_parser.hpp"

namespace latko {
namespace {

using detail::require;

/// Runs `action(parser)` on every rank.
template <class Action>
void with_parser(const std::filesystem::path& path, const Communicator& communicator,
                 const Action& action) {
  detail::read_alike(path, communicator, [&](detail::GzipReader& file) {
    detail::refuse_unless(detail::FileKind::matrix, file.start());
    detail::MatrixMarketParser parser(file.stream());
    action(parser);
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
BlockList<T> read_own_blocks(detail::MatrixMarketParser& parser, const BlockLayout& layout,
                             double free_bytes) {
  const MatrixShape& shape = parser.shape();
  require(shape.rows == layout.rows() && shape.columns == layout.columns(),
          "its matrix is {} x {}, but the blocks cover {} x {}", shape.rows, shape.columns,
          layout.rows(), layout.columns());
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
    if (is_new) {
      // The list grows by doubling, and assembling it takes two more copies.
      const auto values = static_cast<double>(list.values.size() + rows.size() * columns.size());
      require(3 * values * sizeof(T) <= free_bytes,
              "its blocks need more than the {:.3g} GB that are free on a rank; use more ranks or "
              "smaller blocks",
              free_bytes / 1e9);
      list.add(i, j, std::vector<T>(rows.size() * columns.size()));
    }
    T& element = list.values[block->second + (entry.row - rows.start()) +
                             (entry.column - columns.start()) * rows.size()];
    if constexpr (detail::kIsComplex<T>) {
      element += entry.value;
    } else {
      element += static_cast<T>(entry.value.real());
      require(std::isfinite(element), "its entry ({}, {}) is too large for this precision",
              entry.row + 1, entry.column + 1);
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
void write_entries(const std::function<void(const std::string&)>& write, const BlockLayout& layout,
                   const BlockList<T>& list) {
  constexpr std::size_t kPieceBytes = std::size_t{1} << 20U;
  const std::vector<std::int64_t>& rows = layout.row_axis()->starts();
  const std::vector<std::int64_t>& columns = layout.column_axis()->starts();
  auto value = list.values.begin();
  std::string text;
  for (std::size_t b = 0; b < list.rows.size(); ++b) {
    for (std::int64_t j = columns[list.columns[b]]; j < columns[list.columns[b] + 1]; ++j) {
      for (std::int64_t i = rows[list.rows[b]]; i < rows[list.rows[b] + 1]; ++i, ++value) {
        if (*value == T{0}) continue;
        append(text, i + 1, ' ');
        append(text, j + 1, ' ');
        append(text, std::real(*value), detail::kIsComplex<T> ? ' ' : '\n');
        if (detail::kIsComplex<T>) append(text, std::imag(*value), '\n');
      }
      if (text.size() > kPieceBytes) write(std::exchange(text, {}));
    }
  }
  if (!text.empty()) write(text);
}

// Only rank 0 writes, so the ranks need not share a folder. An empty text ends a rank's part.
void send_text(const Communicator& ranks, const std::string& text) {
  detail::check_mpi(
      MPI_Ssend(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, 0, ranks.handle()),
      "MPI_Ssend");
}

std::string receive_text(const Communicator& ranks, int rank) {
  MPI_Status status{};
  int length = 0;
  detail::check_mpi(MPI_Probe(rank, 0, ranks.handle(), &status), "MPI_Probe");
  MPI_Get_count(&status, MPI_CHAR, &length);
  std::string text(length, ' ');
  detail::check_mpi(MPI_Recv(text.data(), length, MPI_CHAR, rank, 0, ranks.handle(), &status),
                    "MPI_Recv");
  return text;
}

/// On rank 0. It takes all that the others send, even after a write has failed.
template <class T>
void write_all_entries(detail::GzipWriter& file, const Communicator& ranks,
                       const BlockLayout& layout, const BlockList<T>& own) {
  std::string failure;
  const auto write = [&](const std::string& text) {
    try {
      if (failure.empty()) file.write(text);
    } catch (const InputError& error) {
      failure = error.what();
    }
  };
  write_entries(write, layout, own);
  for (int rank = 1; rank < ranks.size(); ++rank) {
    for (std::string text; !(text = receive_text(ranks, rank)).empty();) write(text);
  }
  require(failure.empty(), "{}", failure);
}

}  // namespace

MatrixShape read_matrix_shape(const std::filesystem::path& path, const Communicator& communicator) {
  MatrixShape shape;
  with_parser(path, communicator,
              [&](const detail::MatrixMarketParser& parser) { shape = parser.shape(); });
  return shape;
}

template <class T>
BlockMatrix<T> read_matrix(const std::filesystem::path& path, const BlockLayout& layout,
                           std::vector<std::string>* warnings) {
  const Region region("read matrix", RegionKind::files);
  const double free_bytes = available_memory(layout.grid().communicator());
  BlockList<T> list;
  with_parser(path, layout.grid().communicator(), [&](detail::MatrixMarketParser& parser) {
    list = read_own_blocks<T>(parser, layout.general(), free_bytes);
    if (parser.may_be_cut() && warnings != nullptr)
      warnings->push_back(detail::formatted("'{}': {}", path.string(), detail::kUnendedLine));
  });
  const BlockMatrix<T> whole = assemble(layout.general(), list);
  return {layout, detail::naming_the_file(path, [&] { return detail::local_on(layout, whole); })};
}

template <class T>
void write_matrix(const std::filesystem::path& path, const BlockMatrix<T>& matrix) {
  const Region region("write matrix", RegionKind::files);
  const BlockLayout layout = matrix.layout().general();
  // A communicator of its own keeps the text apart from any other message.
  const Communicator ranks = layout.grid().communicator().split(0, 0);
  detail::StagedFile staged(path, ranks, {detail::FileKind::matrix});
  const BlockMatrix<T> whole(layout, detail::local_on(layout, matrix));
  const BlockList<T> list = detail::agreed(layout.grid(), [&] { return whole.local_blocks(); });
  const std::uint64_t entries = ranks.sum(static_cast<std::uint64_t>(
      list.values.size() - std::count(list.values.begin(), list.values.end(), T{0})));
  std::optional<detail::GzipWriter> file;
  staged.write_on(0, [&](const std::filesystem::path& temporary) {
    file.emplace(temporary, path.extension() == ".gz");
    file->write(detail::formatted("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n",
                                  detail::kIsComplex<T> ? "complex" : "real", layout.rows(),
                                  layout.columns(), entries));
  });
  if (ranks.rank() > 0) {
    write_entries([&](const std::string& text) { send_text(ranks, text); }, layout, list);
    send_text(ranks, {});
  }
  staged.write_on(0, [&](const std::filesystem::path& /*temporary*/) {
    write_all_entries(*file, ranks, layout, list);
    file->close();
  });
  staged.commit();
}

#define LATKO_INSTANTIATE(T)                                                            \
  template BlockMatrix<T> read_matrix(const std::filesystem::path&, const BlockLayout&, \
                                      std::vector<std::string>*);                       \
  template void write_matrix(const std::filesystem::path&, const BlockMatrix<T>&);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
