#pragma once

#include <map>

#include <CLI/CLI.hpp>

#include <latko/core/device/halo_path.hpp>

#include "option_values.hpp"

namespace latko::cli {

inline void add_halo_path_option(CLI::App& app, HaloPath& path) {
  static const std::map<std::string, HaloPath> paths{{"auto", HaloPath::automatic},
                                                     {"ipc", HaloPath::ipc},
                                                     {"device", HaloPath::device},
                                                     {"staged", HaloPath::staged}};
  app.add_option_function<std::string>(
         "--halo-path", [&path](const std::string& name) { path = paths.at(name); },
         "Map the memory of a node's ranks, hand MPI device pointers, or stage (default: auto)")
      ->transform(one_of(paths));
}

}  // namespace latko::cli
