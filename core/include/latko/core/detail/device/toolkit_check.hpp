#pragma once

#include <string>
#include <vector>

namespace latko::detail {

struct Release {
  int number = 0;
  int update = 0;
};

struct GpuSoftware {
  std::string name;  ///< "CUDA" or "HIP"; empty in a CPU build
  Release toolkit;   ///< that latko was built with
  Release driver;    ///< the newest toolkit that it is made for
};

/// What does not fit together. The vendor's profilers are looked for in `search_path`, which is
/// like PATH, and their release is read from the folder that they are installed in.
std::vector<std::string> toolkit_warnings(const GpuSoftware& software,
                                          const std::string& search_path);

}  // namespace latko::detail
