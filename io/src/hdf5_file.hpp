// The little of HDF5's C interface that latko needs, with handles that close themselves and errors
// that throw instead of printing. The errors leave naming the file to the caller.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace latko::detail {

using Extents = std::vector<std::uint64_t>;

/// A complex number is stored as h5py stores it: two reals named r and i.
enum class Element { complex, real, unsigned64 };

class Hdf5File {
 public:
  enum class Mode { read, create, update };

  Hdf5File(const std::filesystem::path& path, Mode mode);
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  ~Hdf5File();

  /// Throws if what was written could not be stored.
  void close();

  // Attributes of the root group.
  void set_text(const std::string& name, const std::string& value) const;
  void set_integer(const std::string& name, std::int64_t value) const;
  std::optional<std::int64_t> integer(const std::string& name) const;

  void create(const std::string& dataset, Element element, const Extents& extents) const;
  /// Empty if there is no such dataset.
  Extents extents(const std::string& dataset) const;
  void write(const std::string& dataset, Element element, const Extents& start,
             const Extents& count, const void* data) const;
  void read(const std::string& dataset, Element element, const Extents& start, const Extents& count,
            void* data) const;

 private:
  std::int64_t id_ = -1;
};

}  // namespace latko::detail
