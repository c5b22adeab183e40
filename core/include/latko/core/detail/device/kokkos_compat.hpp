// Every difference between the Kokkos releases 3.4 to 5.x.
#pragma once

#include <type_traits>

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

/// Kokkos 4.2 to 4.4 allocate from a stream's pool with CUDA, and 4.6 with HIP.
#if (defined(LATKO_BACKEND_CUDA) && defined(KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC)) || \
    (defined(LATKO_BACKEND_HIP) && defined(KOKKOS_ENABLE_IMPL_HIP_MALLOC_ASYNC))
inline constexpr bool kKokkosPoolsMemory = true;
#else
inline constexpr bool kKokkosPoolsMemory = false;
#endif

/// The instance that latko's kernels and copies run on.
ExecutionSpace kernel_space();

/// The same for kernels on the host.
template <class Space = Kokkos::DefaultHostExecutionSpace>
Space host_space() {
  if constexpr (std::is_same_v<Space, ExecutionSpace>) {
    return kernel_space();
  } else {
    return {};
  }
}

/// Has the functor travel as the kernel's argument. Kokkos would pass a large one through constant
/// memory, and wait for the last kernel that did so.
template <class Policy>
auto light_weight(const Policy& policy) {
  namespace hints = Kokkos::Experimental;
  return hints::require(policy, hints::WorkItemProperty::HintLightWeight);
}

inline int host_threads() {
#if KOKKOS_VERSION >= 40000
  return Kokkos::DefaultHostExecutionSpace().concurrency();
#else
  return Kokkos::DefaultHostExecutionSpace::concurrency();
#endif
}

// Before release 4, only the thread that started Kokkos knows its pool of OpenMP threads.
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION < 40000
inline void* thread_pool() { return Kokkos::Impl::t_openmp_instance; }
inline void set_thread_pool(void* pool) {
  Kokkos::Impl::t_openmp_instance = static_cast<decltype(Kokkos::Impl::t_openmp_instance)>(pool);
}
#else
inline void* thread_pool() { return nullptr; }
inline void set_thread_pool(void* /*pool*/) {}
#endif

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
