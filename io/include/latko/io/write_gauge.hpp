#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <latko/core/gauge_field.hpp>

namespace latko {

/// The formats that `write_gauge` takes.
std::vector<std::string> gauge_formats();

/// Throws unless latko writes the format, and it can hold such a field. Without a precision, each
/// format takes the highest that it has.
void check_gauge_format(const std::string& format, int colors,
                        std::optional<Precision> precision = std::nullopt);

/// What an HDF5 gauge file holds beside its links. The file's checksum covers it.
struct GaugeAttachments {
  std::map<std::string, std::string> texts;
  std::map<std::string, std::vector<double>> lists;
};

/// Writes under a temporary name, syncs and renames, so that a failure leaves an older file whole.
/// Collective.
void write_gauge(const std::filesystem::path& path, const GaugeField& gauge,
                 const std::string& format, std::optional<Precision> precision = std::nullopt);

/// The same in HDF5, with attachments that `read_gauge_file` gives back.
void write_gauge_hdf5(const std::filesystem::path& path, const GaugeField& gauge,
                      const GaugeAttachments& attachments);

}  // namespace latko
