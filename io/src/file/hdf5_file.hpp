// The little of HDF5's C interface that latko needs, with handles that close themselves and errors
// that throw instead of printing. The errors leave naming the file to the caller.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <latko/io/detail/staged_file.hpp>

namespace latko::detail {

using Extents = std::vector<std::uint64_t>;

/// A complex number is stored as h5py stores it: two reals named r and i.
enum class Element { complex, real, unsigned64 };

/// HDF5 cannot close a file that it has failed to write, and then crashes when the program ends. So
/// a new file is made in memory and stored by `close`, and an update first reserves its space.
class Hdf5File {
 public:
  enum class Mode { read, create, update };

  Hdf5File(std::filesystem::path path, Mode mode);
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  ~Hdf5File();

  /// Throws if what was written could not be stored.
  void close();

  // Attributes of the root group.
  void set_text(const std::string& name, const std::string& value) const;
  void set_integer(const std::string& name, std::int64_t value) const;
  std::optional<std::int64_t> integer(const std::string& name) const;
  /// All that are single texts of variable length.
  std::map<std::string, std::string> texts() const;
  /// Throws if the integer `name` is there, and is not a version up to `latest`.
  void check_version(const std::string& name, std::int64_t latest) const;

  /// Makes a contiguous dataset, unfilled, and returns its offset in the file.
  std::uint64_t allocate(const std::string& dataset, Element element, const Extents& extents) const;
  /// Makes and fills a dataset of one dimension.
  void add_list(const std::string& dataset, Element element, std::uint64_t length,
                const void* data) const {
    add_array(dataset, element, Extents(1, length), data);
  }
  /// The same of any dimension. These two also make the groups that the name leads through.
  void add_array(const std::string& dataset, Element element, const Extents& extents,
                 const void* data) const;
  void add_texts(const std::string& dataset, const std::vector<std::string>& texts) const;
  std::vector<std::string> read_texts(const std::string& dataset) const;
  /// The names of all that is in a group.
  std::vector<std::string> members(const std::string& group) const;
  /// The number of datasets, groups and attributes in the root group.
  std::size_t entries() const;
  /// Those of the root group.
  std::vector<std::string> datasets() const;
  /// Empty if there is no such dataset.
  Extents extents(const std::string& dataset) const;
  bool is_complex(const std::string& dataset) const;
  /// Where the dataset starts, if this file holds it just as `allocate` would have made it.
  std::optional<std::uint64_t> plain_offset(const std::string& dataset, Element element) const;
  void write(const std::string& dataset, Element element, const Extents& start,
             const Extents& count, const void* data) const;
  void read(const std::string& dataset, Element element, const Extents& start, const Extents& count,
            void* data) const;

 private:
  std::filesystem::path path_;
  Mode mode_;
  std::int64_t id_ = -1;
};

/// On one rank, opens the staged file, lets `work` change it, and closes it. Collective.
void edit_hdf5(const StagedFile& staged, int rank, Hdf5File::Mode mode,
               const std::function<void(const Hdf5File&)>& work);

}  // namespace latko::detail
