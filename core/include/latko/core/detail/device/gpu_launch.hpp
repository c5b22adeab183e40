// Starts a functor on Kokkos's stream with CUDA's or HIP's own launch, and one thread for each
// item.
//
// Kokkos's policies wrap a functor in loops over the grid. The compiler then keeps the functor's
// members in registers across those loops, and the host has more to do for each launch.
// docs/performance.md has the cost of both.
#pragma once

#include <latko/core/detail/device/lane.hpp>

namespace latko::detail {

/// A __global__ function that begins with `wait_for_earlier_kernels`.
class GpuKernel {
 public:
  GpuKernel(const void* function, int resident_threads);

  void start(const char* label, int items, const GpuGroup& group, void** arguments);

 private:
  const void* function_;
  int resident_threads_;
  bool starts_early_;
  int carveout_ = -1;
};

#if defined(LATKO_VENDOR_API) && (defined(__CUDACC__) || defined(__HIP__))

/// From Hopper on, a kernel may be set up while the one before still runs, which shortens the gap
/// between them. It must then touch no memory before this returns.
__device__ inline void wait_for_earlier_kernels() {
#if defined(LATKO_CUDA_INTRINSICS) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

template <int MostThreads, int ResidentGroups, class Functor>
__global__ void __launch_bounds__(MostThreads, ResidentGroups)
    for_each_item(const Functor functor, int items) {
  wait_for_earlier_kernels();
  const auto item = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (item < items) functor(item);
}

template <int MostThreads, int ResidentGroups, class Functor>
void start_directly(const char* label, int items, const GpuGroup& group, Functor functor) {
  static GpuKernel kernel(
      reinterpret_cast<const void*>(for_each_item<MostThreads, ResidentGroups, Functor>),
      MostThreads * ResidentGroups);
  void* arguments[] = {&functor, &items};
  kernel.start(label, items, group, arguments);
}

#else

template <int MostThreads, int ResidentGroups, class Functor>
void start_directly(const char* /*label*/, int /*items*/, const GpuGroup& /*group*/,
                    const Functor& /*functor*/) {
  static_assert(sizeof(Functor) == 0, "a file that launches kernels must link Kokkos::kokkos");
}

#endif

}  // namespace latko::detail
