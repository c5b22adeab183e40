// The units in which a GPU stores sites and works on them.
#pragma once

#include <latko/core/device/macros.hpp>

namespace latko::detail {

/// Whether fields have a GPU's layout, and kernels a GPU's shape.
inline constexpr bool kTiled = kTileCells > 1;
/// A CPU build can have both too, so that they are tested without a GPU.
inline constexpr bool kImitatesGpu = kTiled && !kOnGpu;

#if defined(LATKO_VENDOR_API)
inline constexpr bool kUsesVendorApi = true;
#else
inline constexpr bool kUsesVendorApi = false;
#endif

/// These two hold for the code being compiled, so only kernels may use them.
#if defined(LATKO_GPU_CODE)
inline constexpr bool kInGpuCode = true;
#else
inline constexpr bool kInGpuCode = kImitatesGpu;
#endif
inline constexpr int kTeamSize = kInGpuCode ? kTileCells : 1;

/// The widest load of a GPU thread.
inline constexpr int kPackBytes = 16;

template <class T, int N>
struct alignas(N * sizeof(T)) Pack {
  T values[N];
};

/// Whether a multiprocessor has some 100 kB of shared memory for each 32 lanes of a tile, as
/// NVIDIA's have. AMD's have 64 kB in all.
#if defined(LATKO_BACKEND_HIP)
inline constexpr bool kHasMuchSharedMemory = false;
#else
inline constexpr bool kHasMuchSharedMemory = kTileCells <= 32;
#endif

/// An AMD GPU spills at an occupancy that suits NVIDIA's, so some kernels ask it for less.
#if defined(LATKO_BACKEND_HIP)
inline constexpr bool kSpillsEarly = true;
#else
inline constexpr bool kSpillsEarly = false;
#endif

template <class T>
LATKO_INLINE T least(T a, T b) {
  return b < a ? b : a;
}

}  // namespace latko::detail
