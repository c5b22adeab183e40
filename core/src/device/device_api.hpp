// What latko asks of a device besides kernels: queries, streams, events and shared memory. CUDA and
// HIP answer in backend/vendor_*.cpp, and Kokkos alone in backend/kokkos_api.cpp. That one has a
// single stream and so nothing to order.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include <latko/core/detail/device/buffer.hpp>
#include <latko/core/detail/device/ipc_path.hpp>
#include <latko/core/detail/device/toolkit_check.hpp>
#include <latko/core/profile.hpp>

namespace latko::detail::device {

using Stream = void*;
using Event = void*;
using Timer = void*;

/// The number of GPUs to choose from, or zero if latko cannot choose. A build that could, but finds
/// none, throws.
int count();
/// The GPU of this thread, and whether anything has used it yet.
int current();
bool is_in_use();
/// Makes it the GPU of this thread. A failure shows in the next call.
void select(int gpu) noexcept;
std::string name();
/// The same in all processes that have this device, and in no others of the node.
std::string identity();
/// Nothing where only an allocation can tell.
std::optional<double> free_bytes();
GpuSoftware software();
bool can_reach(const void* address);
/// For the groups of a kernel that are resident together. The rest is left to the L1 cache.
void set_shared_carveout(const void* kernel, int bytes);
/// Whether the kernel was compiled to wait for earlier ones by itself.
bool can_start_early(const void* kernel);

struct KernelStart {
  const void* kernel;
  void** arguments;
  int groups;
  int threads;
  int shared_bytes;
  bool is_early;
};

/// On the kernel stream. A failure shows in the next `wait`.
void start_kernel(const KernelStart& start);

/// Null where Kokkos's own memory of this kind will do. Throws std::bad_alloc.
std::shared_ptr<void> allocate_without_kokkos(Memory memory, std::size_t bytes);

/// Device memory that other processes of the node can map. Both last until the process ends, and
/// throw an Error where they cannot be had.
std::byte* allocate_shared(std::size_t bytes, MemoryHandle& handle);
std::byte* map_shared(const MemoryHandle& handle, std::size_t bytes);

Stream kernel_stream();
/// Makes this the kernel stream. It is not null.
void adopt_stream(Stream stream);
Stream create_stream();
Event create_event();
void destroy(Stream stream, Event event) noexcept;

void copy(Stream stream, CopyRoute route, void* target, const void* source, std::size_t bytes);
void wait(Stream stream);
bool is_idle(Stream stream);
/// Later work on `second` waits for the work now on `first`.
void order(Stream first, Stream second, Event event);

Timer create_timer();
void destroy_timer(Timer timer) noexcept;
/// The timer takes the device's time once the work now on `stream` is done.
void mark(Stream stream, Timer timer);
bool has_passed(Timer timer);
/// Waits for the second.
double seconds_between(Timer first, Timer second);

/// Tells a vendor's profiler of a range, if one listens.
void push_marker(const char* name);
void pop_marker();

}  // namespace latko::detail::device
