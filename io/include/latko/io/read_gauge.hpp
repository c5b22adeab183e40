#pragma once

#include <filesystem>
#include <string>

#include <latko/core/error.hpp>
#include <latko/io/write_gauge.hpp>

namespace latko {

/// What a file has for the time links of its last slice.
enum class StoredBoundary {
  periodic,
  antiperiodic,  ///< SU(3) matrices times −1, as QUDA may leave them
  open           ///< zeros, as in openQCD
};

struct GaugeFile {
  GaugeField gauge;
  std::string format;  ///< one of `gauge_formats`; "ildg" stands for SciDAC too. Or "raw" or "text"
  bool has_checksum;   ///< if so, it was verified
  GaugeAttachments attachments = {};
  StoredBoundary boundary = StoredBoundary::periodic;
  GaugeMetadata metadata = {};
  /// What else the file holds, if anything, as in "8 bytes after the links".
  std::string unread = {};
  /// Reasons to doubt the field, for the user.
  std::vector<std::string> warnings = {};
  /// What the checks have measured of the links as the file holds them. They take the plaquette
  /// only if the header states one.
  double link_trace = 0;
  std::optional<double> plaquette = std::nullopt;
  bool names_group = false;
};

/// Reads a gauge field, each rank its own block. The format, size and number of colours come from
/// the content. A file that is missing, short or damaged throws an InputError on every rank.
GaugeFile read_gauge_file(const std::filesystem::path& path, const Communicator& communicator,
                          const GeometryOptions& options = {}, const GaugeHints& hints = {});

/// As above, for latko's operators: an antiperiodic sign is taken out of the links, and a field
/// with open boundaries is marked as such.
GaugeFile read_usable_gauge(const std::filesystem::path& path, const Communicator& communicator,
                            const GeometryOptions& options = {}, const GaugeHints& hints = {});

/// The field of `read_usable_gauge`.
GaugeField read_gauge(const std::filesystem::path& path, const Communicator& communicator,
                      const GeometryOptions& options = {}, const GaugeHints& hints = {});

/// As above, but refuses a field that is not SU(Colors).
template <int Colors>
GaugeField read_gauge(const std::filesystem::path& path, const Communicator& communicator,
                      const GeometryOptions& options = {}) {
  return read_gauge(path, communicator, options, {std::nullopt, Colors});
}

}  // namespace latko
