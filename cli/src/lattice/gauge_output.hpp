// What the commands that write a gauge field ask before they replace a file.
#pragma once

#include <latko/io/read_gauge.hpp>

namespace latko::cli {

/// Rank 0 writes the header, so its view of the files is the one that counts.
inline bool on_first_rank(const Communicator& world, bool holds) {
  return world.any(world.rank() == 0 && holds);
}

/// Whether `path` already holds this field in this format, as after the same command.
bool is_earlier_result(const std::string& path, const std::string& format, const GaugeFile& file,
                       const GeometryOptions& geometry);

}  // namespace latko::cli
