// Moves links between a file and a field, on all ranks at once and in pieces. All is collective.
#pragma once

#include <latko/io/detail/staged_file.hpp>
#include <latko/io/read_gauge.hpp>

#include "gauge/formats/gauge_header.hpp"

namespace latko::detail {

/// A field to read into. Throws before it allocates if reading and checking it would not fit.
GaugeField field_for_file(const Communicator& communicator, const Coordinate& size, Group group,
                          const GeometryOptions& options);

// Both return the checksum of the links.
Checksum read_links(const GaugeField& gauge, const std::filesystem::path& path,
                    const LinkData& data);
Checksum write_links(const StagedFile& staged, const GaugeField& gauge, const LinkData& data);

GaugeFile read_gauge_hdf5(const std::filesystem::path& path, const Communicator& communicator,
                          const GeometryOptions& options, const GaugeHints& hints);

}  // namespace latko::detail
