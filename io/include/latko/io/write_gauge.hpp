#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <latko/core/gauge_field.hpp>

namespace latko {

/// The formats that `write_gauge` takes.
std::vector<std::string> gauge_formats();

/// What an HDF5 gauge file holds beside its links. The file's checksum covers it.
struct GaugeAttachments {
  std::map<std::string, std::string> texts;
  std::map<std::string, std::vector<double>> lists;
};

/// Writes under a temporary name, syncs and renames, so that a failure leaves an older file whole.
/// Collective.
void write_gauge(const std::filesystem::path& path, const GaugeField& gauge,
                 const std::string& format);

/// The same in HDF5, with attachments that `read_gauge_file` gives back.
void write_gauge_hdf5(const std::filesystem::path& path, const GaugeField& gauge,
                      const GaugeAttachments& attachments);

}  // namespace latko
