// Starts a functor on Kokkos's stream with CUDA's or HIP's own launch, and one thread for each
// item.
//
// Kokkos's policies wrap a functor in loops over the grid. The compiler then keeps the functor's
// members in registers across those loops, and the host has more to do for each launch.
// docs/performance.md has the cost of both.
#pragma once

#include <cstdint>

#include <latko/core/detail/device/lane.hpp>

namespace latko::detail {

/// Tells a Kokkos tool of a launch, as parallel_for would.
class ToolNotice {
 public:
  explicit ToolNotice(const char* label);
  ToolNotice(const ToolNotice&) = delete;
  ToolNotice& operator=(const ToolNotice&) = delete;
  ~ToolNotice();

 private:
  bool has_tool_;
  std::uint64_t id_ = 0;
};

/// Leaves the L1 cache all of a multiprocessor's fast memory that `shared_bytes` do not need.
void set_shared_carveout(const void* kernel, int shared_bytes);
void* kernel_stream();

#if defined(LATKO_VENDOR_API) && (defined(__CUDACC__) || defined(__HIP__))

template <int MostThreads, int ResidentGroups, class Functor>
__global__ void __launch_bounds__(MostThreads, ResidentGroups)
    for_each_item(const Functor functor, int items) {
  const auto item = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (item < items) functor(item);
}

template <int MostThreads, int ResidentGroups, class Functor>
void start_directly(const char* label, int items, const GpuGroup& group, const Functor& functor) {
#if defined(__HIP__)
  using Stream = hipStream_t;
#else
  using Stream = cudaStream_t;
#endif
  const auto kernel = for_each_item<MostThreads, ResidentGroups, Functor>;
  static int carveout = -1;
  const int shared_bytes = group.shared_bytes * (MostThreads * ResidentGroups / group.threads);
  if (shared_bytes != carveout)
    set_shared_carveout(reinterpret_cast<const void*>(kernel), shared_bytes);
  carveout = shared_bytes;
  const ToolNotice notice(label);
  const int groups = (items - 1) / group.threads + 1;
  // clang-format off
  kernel<<<groups, group.threads, group.shared_bytes, static_cast<Stream>(kernel_stream())>>>(functor, items);
  // clang-format on
}

#else

template <int MostThreads, int ResidentGroups, class Functor>
void start_directly(const char* /*label*/, int /*items*/, const GpuGroup& /*group*/,
                    const Functor& /*functor*/) {
  static_assert(sizeof(Functor) == 0, "a file that launches kernels must link Kokkos::kokkos");
}

#endif

}  // namespace latko::detail
