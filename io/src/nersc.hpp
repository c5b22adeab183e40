#pragma once

#include <latko/io/read_gauge.hpp>

#include "input_file.hpp"

namespace latko::detail {

GaugeFile read_nersc(InputFile& file, const Communicator& communicator,
                     const GeometryOptions& options);

/// Whole matrices, as big-endian doubles.
void write_nersc(const std::filesystem::path& path, const GaugeField& gauge);

}  // namespace latko::detail
