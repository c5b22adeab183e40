// One spelling for CUDA's and HIP's calls.
#pragma once

#include <latko/core/detail/device/kokkos_compat.hpp>
#include <latko/core/error.hpp>

#include "device/device_api.hpp"

#if defined(LATKO_BACKEND_CUDA)
#define LATKO_GPU(name) cuda##name
#else
#define LATKO_GPU(name) hip##name
#endif

namespace latko::detail::device {

inline void check(LATKO_GPU(Error_t) status, const char* activity) {
  if (status == LATKO_GPU(Success)) return;
  // The next wait would otherwise report it again, also where the caller has found another way.
  static_cast<void>(LATKO_GPU(GetLastError)());
  throw Error(
      formatted("the GPU failed while {}: {}", activity, LATKO_GPU(GetErrorString)(status)));
}

}  // namespace latko::detail::device
