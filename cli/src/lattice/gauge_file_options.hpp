// What latko inspect and latko convert share.
#pragma once

#include "options/lattice_options.hpp"

namespace latko::cli {

struct GaugeFileOptions {
  std::string path;
  std::optional<Coordinate> size;
  GroupOptions group;
  GeometryOptions geometry;

  void add_to(CLI::App& app);
  /// The links as they are stored.
  GaugeFile load(const Communicator& world) const;
};

Report describe(const GaugeFile& file);

}  // namespace latko::cli
