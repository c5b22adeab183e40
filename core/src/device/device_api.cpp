#include "device_api.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>

#include <latko/core/detail/device/kokkos_compat.hpp>
#include <latko/core/error.hpp>

#if defined(LATKO_BACKEND_CUDA)
#define LATKO_GPU(name) cuda##name
#elif defined(LATKO_BACKEND_HIP)
#define LATKO_GPU(name) hip##name
#endif

namespace latko::detail::device {

#if defined(LATKO_GPU)

namespace {

using NativeStream = LATKO_GPU(Stream_t);
using NativeEvent = LATKO_GPU(Event_t);

void check(LATKO_GPU(Error_t) status, const char* activity) {
  if (status == LATKO_GPU(Success)) return;
  throw Error(
      formatted("the GPU failed while {}: {}", activity, LATKO_GPU(GetErrorString)(status)));
}

/// Some releases of HIP keep the answer "not ready" as the last error.
bool is_ready(LATKO_GPU(Error_t) answer) {
  if (answer != LATKO_GPU(ErrorNotReady)) return true;
  if (LATKO_GPU(PeekAtLastError)() == answer) static_cast<void>(LATKO_GPU(GetLastError)());
  return false;
}

}  // namespace

int count() {
  int gpus = 0;
  const auto status = LATKO_GPU(GetDeviceCount)(&gpus);
  if (status != LATKO_GPU(Success) || gpus == 0) {
    throw Error(formatted(
        "this is a {} build, but no GPU is usable ({}); check the driver, or use the openmp build",
        kBackend, LATKO_GPU(GetErrorString)(status)));
  }
  return gpus;
}

std::string name() {
#if defined(LATKO_BACKEND_CUDA)
  cudaDeviceProp properties{};
#else
  hipDeviceProp_t properties{};
#endif
  int device = 0;
  check(LATKO_GPU(GetDevice)(&device), "naming itself");
  check(LATKO_GPU(GetDeviceProperties)(&properties, device), "naming itself");
  return properties.name;
}

double free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(LATKO_GPU(MemGetInfo)(&free, &total), "measuring its memory");
  return static_cast<double>(free);
}

GpuSoftware software() {
  int driver = 0;
  check(LATKO_GPU(DriverGetVersion)(&driver), "naming its driver");
#if defined(LATKO_BACKEND_CUDA)
  return {"CUDA",
          {CUDART_VERSION / 1000, CUDART_VERSION / 10 % 100},
          {driver / 1000, driver / 10 % 100}};
#else
  return {
      "HIP", {HIP_VERSION_MAJOR, HIP_VERSION_MINOR}, {driver / 10000000, driver / 100000 % 100}};
#endif
}

bool can_reach(const void* address) {
#if defined(LATKO_BACKEND_CUDA)
  cudaPointerAttributes attributes{};
#else
  hipPointerAttribute_t attributes{};
#endif
  if (LATKO_GPU(PointerGetAttributes)(&attributes, address) == LATKO_GPU(Success))
    return attributes.devicePointer != nullptr;
  static_cast<void>(LATKO_GPU(GetLastError)());
  return false;
}

void set_shared_carveout([[maybe_unused]] const void* kernel, [[maybe_unused]] int bytes) {
  // An AMD GPU has two separate memories.
#if defined(LATKO_BACKEND_CUDA)
  constexpr int kForTheDriver = 4096;
  int device = 0;
  int most = 0;
  check(cudaGetDevice(&device), "naming itself");
  check(cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerMultiprocessor, device),
        "naming itself");
  const int percent = bytes == 0 ? 0 : std::min(100, 100 * (bytes + kForTheDriver) / most + 1);
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, percent),
        "loading a kernel");
#endif
}

Stream kernel_stream() {
#if defined(LATKO_BACKEND_CUDA)
  return ExecutionSpace().cuda_stream();
#else
  return ExecutionSpace().hip_stream();
#endif
}

Stream create_stream() {
  // Transfers are short and others wait for them, so they go ahead of a kernel's pending blocks.
  int lowest = 0;
  int highest = 0;
  check(LATKO_GPU(DeviceGetStreamPriorityRange)(&lowest, &highest), "creating a stream");
  NativeStream stream{};
  check(LATKO_GPU(StreamCreateWithPriority)(&stream, LATKO_GPU(StreamNonBlocking), highest),
        "creating a stream");
  return stream;
}

Event create_event() {
  NativeEvent event{};
  check(LATKO_GPU(EventCreateWithFlags)(&event, LATKO_GPU(EventDisableTiming)),
        "creating an event");
  return event;
}

void destroy(Stream stream, Event event) noexcept {
  static_cast<void>(LATKO_GPU(EventDestroy)(static_cast<NativeEvent>(event)));
  static_cast<void>(LATKO_GPU(StreamDestroy)(static_cast<NativeStream>(stream)));
}

void copy(Stream stream, void* target, const void* source, std::size_t bytes) {
  check(LATKO_GPU(MemcpyAsync)(target, source, bytes, LATKO_GPU(MemcpyDefault),
                               static_cast<NativeStream>(stream)),
        "copying");
}

void wait(Stream stream) {
  check(LATKO_GPU(StreamSynchronize)(static_cast<NativeStream>(stream)), "running");
  check(LATKO_GPU(GetLastError)(), "starting a kernel");
}

bool is_idle(Stream stream) {
  return is_ready(LATKO_GPU(StreamQuery)(static_cast<NativeStream>(stream)));
}

void order(Stream first, Stream second, Event event) {
  auto* const native = static_cast<NativeEvent>(event);
  check(LATKO_GPU(EventRecord)(native, static_cast<NativeStream>(first)), "ordering streams");
  check(LATKO_GPU(StreamWaitEvent)(static_cast<NativeStream>(second), native, 0),
        "ordering streams");
}

Timer create_timer() {
  NativeEvent event{};
  check(LATKO_GPU(EventCreate)(&event), "creating a timer");
  return event;
}

void destroy_timer(Timer timer) noexcept {
  static_cast<void>(LATKO_GPU(EventDestroy)(static_cast<NativeEvent>(timer)));
}

void mark(Stream stream, Timer timer) {
  check(LATKO_GPU(EventRecord)(static_cast<NativeEvent>(timer), static_cast<NativeStream>(stream)),
        "taking the time");
}

bool has_passed(Timer timer) {
  return is_ready(LATKO_GPU(EventQuery)(static_cast<NativeEvent>(timer)));
}

double seconds_between(Timer first, Timer second) {
  auto* const start = static_cast<NativeEvent>(first);
  auto* const end = static_cast<NativeEvent>(second);
  check(LATKO_GPU(EventSynchronize)(end), "running");
  float milliseconds = 0;
  check(LATKO_GPU(EventElapsedTime)(&milliseconds, start, end), "taking the time");
  return 1e-3 * milliseconds;
}

#else

using Clock = std::chrono::steady_clock;

int count() { return 0; }
std::string name() { return {}; }
double free_bytes() { return 0; }
GpuSoftware software() { return {}; }
bool can_reach(const void* /*address*/) { return true; }
void set_shared_carveout(const void* /*kernel*/, int /*bytes*/) {}
Stream kernel_stream() { return nullptr; }
Stream create_stream() { return nullptr; }
Event create_event() { return nullptr; }
void destroy(Stream /*stream*/, Event /*event*/) noexcept {}
void copy(Stream /*stream*/, void* target, const void* source, std::size_t bytes) {
  if (target != source) std::memcpy(target, source, bytes);
}
void wait(Stream /*stream*/) {}
bool is_idle(Stream /*stream*/) { return true; }
void order(Stream /*first*/, Stream /*second*/, Event /*event*/) {}
Timer create_timer() { return new Clock::time_point; }
void destroy_timer(Timer timer) noexcept { delete static_cast<Clock::time_point*>(timer); }
void mark(Stream /*stream*/, Timer timer) {
  *static_cast<Clock::time_point*>(timer) = Clock::now();
}
bool has_passed(Timer /*timer*/) { return true; }
double seconds_between(Timer first, Timer second) {
  const auto span =
      *static_cast<Clock::time_point*>(second) - *static_cast<Clock::time_point*>(first);
  return std::chrono::duration<double>(span).count();
}

#endif

}  // namespace latko::detail::device
