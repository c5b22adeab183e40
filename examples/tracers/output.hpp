#pragma once

#include <cstdint>
#include <string>

#include "ocean.hpp"

namespace tracers {

/// An HDF5 file with a group "step-N" for each snapshot. A group has a dataset [z][y][x] for each
/// tracer, and "particles".
class Output {
 public:
  Output(std::string path, const Settings& settings);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void write(int step, const Ocean& ocean);

 private:
  std::string path_;
  Settings settings_;
  Snapshot snapshot_;
  std::int64_t file_ = -1;
};

}  // namespace tracers
