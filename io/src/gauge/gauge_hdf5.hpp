#pragma once

#include <latko/io/read_gauge.hpp>

namespace latko::detail {

GaugeFile read_gauge_hdf5(const std::filesystem::path& path, const Communicator& communicator,
                          const GeometryOptions& options);

}  // namespace latko::detail
