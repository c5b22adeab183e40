// Annotations for code that runs inside kernels. They spare site-level headers from including
// Kokkos, which keeps most files quick to compile and away from the device compiler.
#pragma once

#include <latko/core/config.hpp>

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#endif

#if defined(__CUDACC__) || defined(__HIP__)
#define LATKO_HOST_DEVICE __host__ __device__
#else
#define LATKO_HOST_DEVICE
#endif

#define LATKO_INLINE LATKO_HOST_DEVICE inline __attribute__((always_inline))
#define LATKO_LAMBDA [=] LATKO_HOST_DEVICE

// Site objects stay in registers only if every loop over their components is unrolled.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define LATKO_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define LATKO_UNROLL
#else
#define LATKO_UNROLL _Pragma("GCC unroll 128")
#endif

// A GPU thread starts the loads of several iterations at once only if they are unrolled.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define LATKO_PRAGMA(text) _Pragma(#text)
#define LATKO_UNROLL_BY(count) LATKO_PRAGMA(unroll count)
#else
#define LATKO_UNROLL_BY(count)
#endif
