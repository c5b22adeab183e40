#include <latko/io/matrix_hdf5.hpp>

#include <array>

#include <latko/comms/block_assembly.hpp>
#include <latko/core/device/memory.hpp>
#include <latko/core/profiler.hpp>

#include "file/bytes.hpp"
#include "file/hdf5_file.hpp"
#include "file/input_file.hpp"
#include "file/shared_file.hpp"
#include "file/signatures.hpp"

namespace latko {
namespace {

using detail::Element;
using detail::Hdf5File;
using detail::require;
using Words = std::vector<std::uint64_t>;

constexpr std::int64_t kFormatVersion = 1;
constexpr const char* kVersionName = "latko_matrix_version";
constexpr const char* kSymmetry = "symmetry";
constexpr std::array<const char*, 3> kSymmetries{"general", "symmetric", "hermitian"};
constexpr const char* kRowSizes = "row_sizes";
constexpr const char* kColumnSizes = "column_sizes";
constexpr const char* kRows = "block_rows";
constexpr const char* kColumns = "block_columns";
constexpr const char* kValues = "values";
constexpr const char* kChecksums = "checksums";

/// A rank's run of the entries of a dataset, which the ranks fill in their order.
struct Run {
  std::uint64_t first = 0;
  std::uint64_t count;
  std::uint64_t total;

  /// Collective.
  Run(const Communicator& ranks, std::uint64_t own) : count(own), total(ranks.sum(own)) {
    detail::check_mpi(MPI_Scan(&own, &first, 1, MPI_UINT64_T, MPI_SUM, ranks.handle()), "MPI_Scan");
    first -= own;
  }
};

/// A rank's part of a file. A complex value is two reals.
struct Part {
  Words rows;
  Words columns;
  std::vector<double> reals;
  int reals_in_value = 1;

  /// Of the five datasets. Collective.
  Words checksums(const BlockLayout& layout, const Run& blocks, const Run& values) const {
    const Communicator& ranks = layout.grid().communicator();
    const auto of_sizes = [](const BlockAxis& axis) {
      return detail::weighted_sum(Words(axis.sizes.begin(), axis.sizes.end()).data(), 0,
                                  axis.sizes.size());
    };
    return {
        of_sizes(layout.block_rows()), of_sizes(layout.block_columns()),
        ranks.sum(detail::weighted_sum(rows.data(), blocks.first, blocks.count)),
        ranks.sum(detail::weighted_sum(columns.data(), blocks.first, blocks.count)),
        ranks.sum(detail::weighted_sum(reals.data(), reals_in_value * values.first, reals.size()))};
  }
};

template <class T>
Part part_of(const BlockList<T>& own) {
  using Real = decltype(std::abs(T{}));
  constexpr int kReals = detail::kIsComplex<T> ? 2 : 1;
  const auto* reals = reinterpret_cast<const Real*>(own.values.data());
  return {{own.rows.begin(), own.rows.end()},
          {own.columns.begin(), own.columns.end()},
          {reals, reals + kReals * own.values.size()},
          kReals};
}

template <class T>
BlockList<T> list_of(const Part& part) {
  BlockList<T> list{{part.rows.begin(), part.rows.end()},
                    {part.columns.begin(), part.columns.end()}};
  list.values.reserve(part.reals.size() / part.reals_in_value);
  for (std::size_t i = 0; i < part.reals.size(); i += part.reals_in_value) {
    if constexpr (detail::kIsComplex<T>) {
      list.values.emplace_back(part.reals[i], part.reals_in_value == 2 ? part.reals[i + 1] : 0);
    } else {
      require(
          !std::isfinite(part.reals[i]) || std::abs(part.reals[i]) <= std::numeric_limits<T>::max(),
          "it holds {}, which is too large for this precision", part.reals[i]);
      list.values.push_back(static_cast<T>(part.reals[i]));
    }
  }
  return list;
}

std::uint64_t length_of(const Hdf5File& file, const char* dataset) {
  const detail::Extents extents = file.extents(dataset);
  require(extents.size() == 1, "it has no dataset '{}' of one dimension", dataset);
  return extents[0];
}

/// They are read as reals, as HDF5 would turn a negative number or a fraction into another.
Words whole_numbers(const Hdf5File& file, const char* dataset, std::uint64_t first,
                    std::uint64_t count, int most) {
  std::vector<double> numbers(count);
  if (count > 0) file.read(dataset, Element::real, {first}, {count}, numbers.data());
  for (const double number : numbers) {
    require(number >= 0 && number <= most && number == std::floor(number),
            "its dataset '{}' holds {}, which is not a whole number from 0 to {}", dataset, number,
            most);
  }
  return {numbers.begin(), numbers.end()};
}

detail::FileKind kind_of_matrix_file(const std::filesystem::path& path) {
  const detail::FileKind kind = detail::kind_of_file(path);
  if (kind != detail::FileKind::hdf5) return kind;
  try {
    return Hdf5File(path, Hdf5File::Mode::read).integer(kVersionName) ? detail::FileKind::matrix
                                                                      : kind;
  } catch (const InputError&) {
    return detail::FileKind::unknown;
  }
}

/// Collective.
StoredMatrix read_header(std::optional<Hdf5File>& file, const std::filesystem::path& path,
                         const Communicator& ranks) {
  detail::require_one_file(ranks, path);
  StoredMatrix stored;
  ranks.agree([&] {
    const std::string start = detail::InputFile(path).part(0, detail::kSignatureBytes);
    require(detail::kind_of(start) != detail::FileKind::matrix,
            "it is a Matrix Market file, not HDF5");
    detail::refuse_unless(detail::FileKind::hdf5, start);
    file.emplace(path, Hdf5File::Mode::read);
    require(file->integer(kVersionName).has_value(),
            "it holds HDF5 data without the attribute '{}', not a matrix", kVersionName);
    file->check_version(kVersionName, kFormatVersion);
    const std::string symmetry = file->texts()[kSymmetry];
    const auto* named = std::find(kSymmetries.begin(), kSymmetries.end(), symmetry);
    require(named != kSymmetries.end(),
            "its attribute '{}' is '{}', not general, symmetric or hermitian", kSymmetry,
            detail::excerpt(symmetry));
    stored.symmetry = static_cast<Symmetry>(named - kSymmetries.begin());
    length_of(*file, kValues);
    stored.is_complex = file->is_complex(kValues);
    const auto read_axis = [&](const char* dataset, std::vector<int>& sizes, std::int64_t& order) {
      const std::uint64_t count = length_of(*file, dataset);
      require(count <= kMostBlockRows, "it has more than {} block rows or columns", kMostBlockRows);
      for (const std::uint64_t size : whole_numbers(*file, dataset, 0, count, kLargestBlock))
        order += sizes.emplace_back(static_cast<int>(size));
    };
    read_axis(kRowSizes, stored.row_sizes, stored.rows);
    read_axis(kColumnSizes, stored.column_sizes, stored.columns);
  });
  return stored;
}

/// Each rank takes as many blocks as the others. Collective.
Part read_part(const Hdf5File& file, const StoredMatrix& stored, const BlockLayout& layout) {
  const Communicator& ranks = layout.grid().communicator();
  const double free_bytes = available_memory(ranks);
  const auto require_room = [&](double bytes) {
    require(bytes <= free_bytes,
            "its blocks need more than the {:.3g} GB that are free on a rank; use more ranks",
            free_bytes / 1e9);
  };
  const auto total = detail::agreed(layout.grid(), [&] { return length_of(file, kRows); });
  const auto size = static_cast<std::uint64_t>(ranks.size());
  const Run blocks(
      ranks, total / size + (static_cast<std::uint64_t>(ranks.rank()) < total % size ? 1 : 0));
  Part part{{}, {}, {}, stored.is_complex ? 2 : 1};
  std::uint64_t area = 0;
  ranks.agree([&] {
    require(length_of(file, kColumns) == total, "its datasets '{}' and '{}' differ in length",
            kRows, kColumns);
    require_room(64 * static_cast<double>(blocks.count));
    part.rows =
        whole_numbers(file, kRows, blocks.first, blocks.count, layout.row_axis()->count() - 1);
    part.columns = whole_numbers(file, kColumns, blocks.first, blocks.count,
                                 layout.column_axis()->count() - 1);
    for (std::size_t b = 0; b < blocks.count; ++b)
      area += static_cast<std::uint64_t>(stored.row_sizes[part.rows[b]]) *
              stored.column_sizes[part.columns[b]];
  });
  const Run values(ranks, area);
  Words checksums;
  ranks.agree([&] {
    require(length_of(file, kValues) == values.total, "its blocks have {} values, but it holds {}",
            values.total, length_of(file, kValues));
    // Assembling them takes two more copies.
    require_room(3 * static_cast<double>(area) * part.reals_in_value * sizeof(double));
    part.reals.resize(area * part.reals_in_value);
    if (area > 0)
      file.read(kValues, stored.is_complex ? Element::complex : Element::real, {values.first},
                {area}, part.reals.data());
    if (file.extents(kChecksums).empty()) return;
    checksums.resize(5);
    file.read(kChecksums, Element::unsigned64, {0}, {checksums.size()}, checksums.data());
  });
  const Words found = part.checksums(layout, blocks, values);
  require(checksums.empty() || found == checksums,
          "it is damaged: it fails its checksum; if you edited it, delete its dataset 'checksums'");
  return part;
}

void write_part(const std::filesystem::path& path, const BlockLayout& layout, const Part& part) {
  const Communicator& ranks = layout.grid().communicator();
  detail::StagedFile staged(path, ranks, detail::matrix_hdf5_output());
  const Run blocks(ranks, part.rows.size());
  const Run values(ranks, part.reals.size() / part.reals_in_value);
  const Words checksums = part.checksums(layout, blocks, values);
  edit_hdf5(staged, 0, Hdf5File::Mode::create, [&](const Hdf5File& file) {
    const auto add_sizes = [&](const char* dataset, const std::vector<int>& sizes) {
      file.add_list(dataset, Element::unsigned64, sizes.size(),
                    Words(sizes.begin(), sizes.end()).data());
    };
    file.set_integer(kVersionName, kFormatVersion);
    file.set_text(kSymmetry, kSymmetries.at(static_cast<int>(layout.symmetry())));
    add_sizes(kRowSizes, layout.block_rows().sizes);
    add_sizes(kColumnSizes, layout.block_columns().sizes);
    file.add_list(kChecksums, Element::unsigned64, checksums.size(), checksums.data());
  });
  struct Dataset {
    const char* name;
    Element element;
    Run run;
    const void* data;
    std::uint64_t offset;
  };
  std::array<Dataset, 3> datasets{
      {{kRows, Element::unsigned64, blocks, part.rows.data(), 0},
       {kColumns, Element::unsigned64, blocks, part.columns.data(), 0},
       {kValues, part.reals_in_value == 2 ? Element::complex : Element::real, values,
        part.reals.data(), 0}}};
  edit_hdf5(staged, 0, Hdf5File::Mode::update, [&](const Hdf5File& file) {
    for (auto& [name, element, run, data, offset] : datasets) {
      if (run.total == 0) {
        file.add_list(name, element, 0, nullptr);
      } else {
        offset = file.allocate(name, element, {run.total});
      }
    }
  });
  // All ranks write the datasets at once through MPI-IO, so serial HDF5 is enough.
  for (Dataset& dataset : datasets) dataset.offset = ranks.sum(dataset.offset);
  staged.write_on(ranks.rank(), [&](const std::filesystem::path& temporary) {
    const detail::SharedFile file(temporary, detail::SharedFile::Mode::update);
    for (const auto& [name, element, run, data, offset] : datasets) {
      const std::size_t bytes = (element == Element::complex ? 2 : 1) * sizeof(double);
      file.write(offset + run.first * bytes, data, run.count * bytes);
    }
    file.sync();
  });
  staged.commit();
}

}  // namespace

detail::Output detail::matrix_hdf5_output() {
  return {FileKind::matrix, kind_of_matrix_file, true};
}

StoredMatrix read_stored_matrix(const std::filesystem::path& path,
                                const Communicator& communicator) {
  std::optional<Hdf5File> file;
  return detail::naming_the_file(path, [&] { return read_header(file, path, communicator); });
}

template <class T>
BlockMatrix<T> read_matrix_hdf5(const std::filesystem::path& path, const BlockLayout& layout) {
  const Region region("read matrix", RegionKind::files);
  return detail::naming_the_file(path, [&] {
    std::optional<Hdf5File> file;
    const StoredMatrix stored = read_header(file, path, layout.grid().communicator());
    require(stored.row_sizes == layout.block_rows().sizes &&
                stored.column_sizes == layout.block_columns().sizes,
            "its matrix is {} x {} in {} x {} blocks, whose sizes are not those of the one of {} "
            "that was asked for",
            stored.rows, stored.columns, stored.row_sizes.size(), stored.column_sizes.size(),
            detail::describe(layout));
    require(detail::kIsComplex<T> || !stored.is_complex,
            "its matrix is complex, and a real one was asked for");
    const BlockList<T> list = [&] {
      const Part part =
          read_part(file.value(), stored, layout);  // NOLINT(bugprone-unchecked-optional-access)
      return detail::agreed(layout.grid(), [&] { return list_of<T>(part); });
    }();
    return BlockMatrix<T>(
        layout, detail::local_on(layout, assemble(layout.with_symmetry(stored.symmetry), list)));
  });
}

template <class T>
void write_matrix_hdf5(const std::filesystem::path& path, const BlockMatrix<T>& matrix) {
  const Region region("write matrix", RegionKind::files);
  write_part(path, matrix.layout(), detail::agreed(matrix.layout().grid(), [&] {
               return part_of(matrix.local_blocks());
             }));
}

#define LATKO_INSTANTIATE(T)                                                                  \
  template BlockMatrix<T> read_matrix_hdf5(const std::filesystem::path&, const BlockLayout&); \
  template void write_matrix_hdf5(const std::filesystem::path&, const BlockMatrix<T>&);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
