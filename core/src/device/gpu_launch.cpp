#include <latko/core/detail/device/gpu_launch.hpp>

#include <cstdint>

#include <latko/core/detail/device/kokkos_compat.hpp>
#include <latko/core/detail/runtime/observer.hpp>

#include "device_api.hpp"

namespace latko::detail {

GpuKernel::GpuKernel(const void* function, int resident_threads)
    : function_(function),
      resident_threads_(resident_threads),
      starts_early_(device::can_start_early(function)) {}

void GpuKernel::start(const char* label, int items, const GpuGroup& group, void** arguments) {
  const int shared_bytes = group.shared_bytes * (resident_threads_ / group.threads);
  if (shared_bytes != carveout_) device::set_shared_carveout(function_, shared_bytes);
  carveout_ = shared_bytes;

  // A Kokkos tool is told of the launch, as parallel_for would tell it.
  namespace tools = Kokkos::Tools;
  const Observer* observer = Observer::current();
  const bool has_tool = Kokkos::Profiling::profileLibraryLoaded() &&
                        (observer == nullptr || !observer->is_only_tool());
  std::uint64_t id = 0;
  if (has_tool) tools::beginParallelFor(label, tools::Experimental::device_id(kernel_space()), &id);
  device::start_kernel({function_, arguments, (items - 1) / group.threads + 1, group.threads,
                        group.shared_bytes, starts_early_});
  if (has_tool) tools::endParallelFor(id);
}

}  // namespace latko::detail
