#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <latko/core/gauge_field.hpp>
#include <latko/io/gauge_metadata.hpp>

namespace latko {

/// The formats that `write_gauge` takes, in any letter case.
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

/// The text that makes an HDF5 gauge file a checkpoint.
inline constexpr const char* kCheckpointVersionName = "latko_checkpoint_version";

/// Writes under a temporary name, syncs and renames, so that a failure leaves an older file whole.
/// It refuses to replace a file of another kind, such as a checkpoint. Of the metadata it writes
/// what the format can hold. Collective.
void write_gauge(const std::filesystem::path& path, const GaugeField& gauge,
                 const std::string& format, std::optional<Precision> precision = std::nullopt,
                 const GaugeMetadata& metadata = {});

/// The same in HDF5, with attachments that `read_gauge_file` gives back.
void write_gauge_hdf5(const std::filesystem::path& path, const GaugeField& gauge,
                      const GaugeAttachments& attachments, const GaugeMetadata& metadata = {});

}  // namespace latko
