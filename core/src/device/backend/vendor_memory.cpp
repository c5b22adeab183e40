// The memory that latko takes from CUDA or HIP, and not from Kokkos.

#include <latko/core/device/macros.hpp>

#if defined(LATKO_VENDOR_API)

#include <cstring>
#include <new>

#include "vendor.hpp"

namespace latko::detail::device {
namespace {

using NativeHandle = LATKO_GPU(IpcMemHandle_t);
static_assert(sizeof(NativeHandle) <= sizeof(MemoryHandle));

void require_allocated(LATKO_GPU(Error_t) status) {
  if (status == LATKO_GPU(Success)) return;
  static_cast<void>(LATKO_GPU(GetLastError)());
  throw std::bad_alloc();
}

void free_device_memory(void* data) { static_cast<void>(LATKO_GPU(Free)(data)); }

}  // namespace

std::optional<double> free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(LATKO_GPU(MemGetInfo)(&free, &total), "measuring its memory");
  return static_cast<double>(free);
}

std::shared_ptr<void> allocate_without_kokkos(Memory memory, std::size_t bytes) {
  void* data = nullptr;
  // A GPU-aware MPI cannot share memory from a stream's pool within a node.
  if (memory == Memory::device && kKokkosPoolsMemory) {
    require_allocated(LATKO_GPU(Malloc)(&data, bytes));
    return {data, free_device_memory};
  }
#if defined(LATKO_BACKEND_HIP)
  // The host polls pinned memory for sums, which Kokkos's would show it only after a wait.
  if (memory == Memory::pinned_host) {
    require_allocated(hipHostMalloc(&data, bytes, hipHostMallocCoherent));
    return {data, [](void* pinned) { static_cast<void>(hipHostFree(pinned)); }};
  }
#endif
  return nullptr;
}

std::byte* allocate_shared(std::size_t bytes, MemoryHandle& handle) {
  void* data = nullptr;
  check(LATKO_GPU(Malloc)(&data, bytes), "allocating memory to share");
  std::unique_ptr<void, void (*)(void*)> owner(data, free_device_memory);
  NativeHandle native{};
  check(LATKO_GPU(IpcGetMemHandle)(&native, data), "sharing its memory");
  std::memcpy(handle.data(), &native, sizeof native);
  return static_cast<std::byte*>(owner.release());
}

std::byte* map_shared(const MemoryHandle& handle, std::size_t /*bytes*/) {
  NativeHandle native{};
  std::memcpy(&native, handle.data(), sizeof native);
  void* data = nullptr;
  check(LATKO_GPU(IpcOpenMemHandle)(&data, native, LATKO_GPU(IpcMemLazyEnablePeerAccess)),
        "mapping another rank's memory");
  return static_cast<std::byte*>(data);
}

}  // namespace latko::detail::device

#endif
