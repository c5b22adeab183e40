// Every difference between the Kokkos releases 3.4 to 5.x.
#pragma once

#include <Kokkos_Core.hpp>

#include <latko/core/config.hpp>

namespace latko::detail {

using ExecutionSpace = Kokkos::DefaultExecutionSpace;
using DeviceSpace = ExecutionSpace::memory_space;

#if defined(LATKO_BACKEND_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#elif defined(LATKO_BACKEND_HIP) && KOKKOS_VERSION >= 40000
using PinnedSpace = Kokkos::HIPHostPinnedSpace;
#elif defined(LATKO_BACKEND_HIP)
using PinnedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

inline int host_threads() {
#if KOKKOS_VERSION >= 40000
  return Kokkos::DefaultHostExecutionSpace().concurrency();
#else
  return Kokkos::DefaultHostExecutionSpace::concurrency();
#endif
}

/// Older releases cannot tell.
inline bool has_kokkos_ended() {
#if KOKKOS_VERSION >= 30700
  return Kokkos::is_finalized();
#else
  return false;
#endif
}

/// A negative argument leaves the choice to Kokkos.
inline void initialize_kokkos(int threads, int device) {
#if KOKKOS_VERSION >= 30700
  Kokkos::InitializationSettings settings;
  if (threads > 0) settings.set_num_threads(threads);
  if (device >= 0) settings.set_device_id(device);
  settings.set_disable_warnings(true);
#else
  const Kokkos::InitArguments settings(threads, -1, device, true);
#endif
  Kokkos::initialize(settings);
}

}  // namespace latko::detail
