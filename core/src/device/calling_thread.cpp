#include <latko/core/device/calling_thread.hpp>

#include <latko/core/detail/device/kokkos_compat.hpp>

#include "device_api.hpp"

namespace latko {
namespace {

struct HomeThread {
  bool is_known = false;
  int gpu = 0;
  void* pool = nullptr;
} home_thread;

}  // namespace

void detail::remember_home_thread() {
  if (home_thread.is_known) return;
  home_thread = {true, device::current(), thread_pool()};
  Kokkos::push_finalize_hook([] { home_thread = {}; });
}

detail::DevicePlace detail::device_place() { return {home_thread.gpu, device::kernel_stream()}; }

CallingThread::CallingThread() {
  if (!home_thread.is_known) return;
  if (const int gpu = detail::device::current(); gpu != home_thread.gpu) {
    // To return to a GPU that this thread has never used, CUDA would make a context there.
    if (std::string_view(kBackend) != "cuda" || detail::device::is_in_use()) own_gpu_ = gpu;
    detail::device::select(home_thread.gpu);
  }
  borrows_pool_ = detail::thread_pool() == nullptr;
  if (borrows_pool_) detail::set_thread_pool(home_thread.pool);
}

CallingThread::~CallingThread() {
  if (borrows_pool_) detail::set_thread_pool(nullptr);
  if (own_gpu_ >= 0) detail::device::select(own_gpu_);
}

}  // namespace latko
