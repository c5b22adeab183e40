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

// The compiler's pass for the GPU.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define LATKO_GPU_CODE
#endif

// What latko takes from the vendor and not from Kokkos.
#if !defined(LATKO_KOKKOS_ONLY)
#if defined(LATKO_BACKEND_CUDA) || defined(LATKO_BACKEND_HIP)
#define LATKO_VENDOR_API
#endif
#if defined(__CUDA_ARCH__)
#define LATKO_CUDA_INTRINSICS
#elif defined(__HIP_DEVICE_COMPILE__)
#define LATKO_HIP_INTRINSICS
#endif
#endif

#define LATKO_INLINE LATKO_HOST_DEVICE inline __attribute__((always_inline))
#define LATKO_LAMBDA [=] LATKO_HOST_DEVICE

// A GPU inlines such a function, and a CPU calls it.
#if defined(LATKO_GPU_CODE)
#define LATKO_INLINE_ON_GPU LATKO_INLINE
#else
#define LATKO_INLINE_ON_GPU LATKO_HOST_DEVICE __attribute__((noinline))
#endif

// Site objects stay in registers only if every loop over their components is unrolled.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define LATKO_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define LATKO_UNROLL
#else
#define LATKO_UNROLL _Pragma("GCC unroll 128")
#endif

// A GPU thread starts the loads of several iterations at once only if they are unrolled.
#if defined(LATKO_GPU_CODE)
#define LATKO_PRAGMA(text) _Pragma(#text)
#define LATKO_UNROLL_BY(count) LATKO_PRAGMA(unroll count)
#else
#define LATKO_UNROLL_BY(count)
#endif
