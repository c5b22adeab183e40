#pragma once

#include <latko/io/read_gauge.hpp>

#include "input_file.hpp"

namespace latko::detail {

GaugeFile read_nersc(InputFile& file, const Communicator& communicator,
                     const GeometryOptions& options);

}  // namespace latko::detail
