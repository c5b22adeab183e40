#pragma once

#include <filesystem>
#include <string>

#include <latko/core/error.hpp>
#include <latko/io/write_gauge.hpp>

namespace latko {

struct GaugeFile {
  GaugeField gauge;
  std::string format;  ///< "nersc" or "hdf5"
  bool has_checksum;   ///< if so, it was verified
  GaugeAttachments attachments = {};
};

/// Reads a gauge field, each rank its own block. The format, size and number of colours come from
/// the content. A file that is missing, short or damaged throws an InputError on every rank.
GaugeFile read_gauge_file(const std::filesystem::path& path, const Communicator& communicator,
                          const GeometryOptions& options = {});

inline GaugeField read_gauge(const std::filesystem::path& path, const Communicator& communicator,
                             const GeometryOptions& options = {}) {
  return read_gauge_file(path, communicator, options).gauge;
}

/// As above, but refuses a field that is not SU(Colors).
template <int Colors>
GaugeField read_gauge(const std::filesystem::path& path, const Communicator& communicator,
                      const GeometryOptions& options = {}) {
  GaugeField gauge = read_gauge(path, communicator, options);
  detail::require(gauge.colors() == Colors, "'", path.string(), "' holds an SU(", gauge.colors(),
                  ") field, not SU(", Colors, ")");
  return gauge;
}

}  // namespace latko
