// A device that latko knows only through Kokkos: a CPU, or a GPU with LATKO_KOKKOS_ONLY.

#include <latko/core/device/macros.hpp>

#if !defined(LATKO_VENDOR_API)

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <system_error>

#include <latko/core/detail/device/kokkos_compat.hpp>
#include <latko/core/detail/device/tile.hpp>
#include <latko/core/error.hpp>

#include "device/device_api.hpp"

namespace latko::detail::device {
namespace {

using Clock = std::chrono::steady_clock;

template <class To, class From>
void deep_copy_bytes(void* target, const void* source, std::size_t bytes) {
  using Unmanaged = Kokkos::MemoryUnmanaged;
  Kokkos::deep_copy(
      kernel_space(), Kokkos::View<char*, To, Unmanaged>(static_cast<char*>(target), bytes),
      Kokkos::View<const char*, From, Unmanaged>(static_cast<const char*>(source), bytes));
}

[[noreturn]] void fail_to_share(int error) {
  throw Error(formatted("no memory can be shared: {}", std::generic_category().message(error)));
}

std::byte* map_file(int file, std::size_t bytes) {
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  return data == MAP_FAILED ? nullptr : static_cast<std::byte*>(data);
}

}  // namespace

int count() { return 0; }
int current() { return 0; }
bool is_in_use() { return false; }
void select(int /*gpu*/) noexcept {}
std::string name() { return formatted("{} through Kokkos alone", ExecutionSpace::name()); }
std::string identity() { return {}; }
std::optional<double> free_bytes() { return std::nullopt; }
GpuSoftware software() { return {}; }
bool can_reach(const void* /*address*/) { return true; }
void set_shared_carveout(const void* /*kernel*/, int /*bytes*/) {}
bool can_start_early(const void* /*kernel*/) { return false; }
void start_kernel(const KernelStart& /*start*/) {
  throw Error("this build starts its kernels through Kokkos");
}

std::shared_ptr<void> allocate_without_kokkos(Memory /*memory*/, std::size_t /*bytes*/) {
  return nullptr;
}

/// On a CPU it is a file in memory, which stays open so that others can find it under /proc.
std::byte* allocate_shared(std::size_t bytes, MemoryHandle& handle) {
  if (kOnGpu) throw Error("Kokkos alone cannot share device memory");
  const int file = memfd_create("latko", MFD_CLOEXEC);
  if (file < 0) fail_to_share(errno);
  std::byte* data =
      ftruncate(file, static_cast<off_t>(bytes)) == 0 ? map_file(file, bytes) : nullptr;
  if (data == nullptr) {
    const int error = errno;
    close(file);
    fail_to_share(error);
  }
  formatted("/proc/{}/fd/{}", getpid(), file).copy(handle.data(), handle.size() - 1);
  return data;
}

std::byte* map_shared(const MemoryHandle& handle, std::size_t bytes) {
  const int file = open(handle.data(), O_RDWR | O_CLOEXEC);
  if (file < 0) fail_to_share(errno);
  std::byte* data = map_file(file, bytes);
  const int error = errno;
  close(file);
  if (data == nullptr) fail_to_share(error);
  return data;
}

Stream kernel_stream() { return nullptr; }
void adopt_stream(Stream /*stream*/) {
  throw InputError("this build of latko uses neither CUDA nor HIP itself, and takes no stream");
}
Stream create_stream() { return nullptr; }
Event create_event() { return nullptr; }
void destroy(Stream /*stream*/, Event /*event*/) noexcept {}

void copy(Stream /*stream*/, CopyRoute route, void* target, const void* source, std::size_t bytes) {
  if (target == source) return;
  if constexpr (!kTiled) {
    std::memcpy(target, source, bytes);
  } else if (route == CopyRoute::host_to_device) {
    deep_copy_bytes<DeviceSpace, Kokkos::HostSpace>(target, source, bytes);
  } else if (route == CopyRoute::device_to_host) {
    deep_copy_bytes<Kokkos::HostSpace, DeviceSpace>(target, source, bytes);
  } else {
    deep_copy_bytes<DeviceSpace, DeviceSpace>(target, source, bytes);
  }
}

/// A CPU's kernels and copies finish before they return.
void wait(Stream /*stream*/) {
  if (kOnGpu) kernel_space().fence();
}

bool is_idle(Stream stream) {
  wait(stream);
  return true;
}

void order(Stream /*first*/, Stream /*second*/, Event /*event*/) {}
Timer create_timer() { return new Clock::time_point; }
void destroy_timer(Timer timer) noexcept { delete static_cast<Clock::time_point*>(timer); }

void mark(Stream stream, Timer timer) {
  wait(stream);
  *static_cast<Clock::time_point*>(timer) = Clock::now();
}

bool has_passed(Timer /*timer*/) { return true; }

double seconds_between(Timer first, Timer second) {
  const auto span =
      *static_cast<Clock::time_point*>(second) - *static_cast<Clock::time_point*>(first);
  return std::chrono::duration<double>(span).count();
}

}  // namespace latko::detail::device

#endif
