#include <latko/io/read_gauge.hpp>

#include <optional>

#include "gauge_hdf5.hpp"
#include "nersc.hpp"
#include "nersc_header.hpp"

namespace latko {

GaugeFile read_gauge_file(const std::filesystem::path& path, const Communicator& communicator,
                          const GeometryOptions& options) {
  constexpr std::size_t kBytesToRecognize = 4096;
  return detail::naming_the_file(path, [&] {
    std::optional<detail::InputFile> file;
    bool is_hdf5 = false;
    communicator.agree([&] {
      file.emplace(path);
      detail::require(file->size() > 0, "it is empty");
      const std::string start = file->start(kBytesToRecognize);
      is_hdf5 = start.rfind("\x89HDF\r\n", 0) == 0;
      detail::require(
          is_hdf5 || detail::is_nersc(start),
          "it is not a NERSC gauge file, which starts with BEGIN_HEADER, nor an HDF5 file");
    });
    return is_hdf5 ? detail::read_gauge_hdf5(path, communicator, options)
                   : detail::read_nersc(*file, communicator, options);
  });
}

}  // namespace latko
