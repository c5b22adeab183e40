#include <latko/io/read_gauge.hpp>

#include <optional>

#include "nersc.hpp"
#include "nersc_header.hpp"

namespace latko {

GaugeFile read_gauge_file(const std::filesystem::path& path, const Communicator& communicator,
                          const GeometryOptions& options) {
  constexpr std::size_t kBytesToRecognize = 4096;
  try {
    std::optional<detail::InputFile> file;
    communicator.agree([&] {
      file.emplace(path);
      detail::require(file->size() > 0, "it is empty");
      detail::require(detail::is_nersc(file->start(kBytesToRecognize)),
                      "it is not a NERSC gauge file, which starts with BEGIN_HEADER");
    });
    return detail::read_nersc(*file, communicator, options);
  } catch (const InputError& error) {
    throw InputError(detail::concat("cannot load '", path.string(), "': ", error.what()));
  }
}

}  // namespace latko
