// The device's queries, streams and events, from CUDA or HIP.

#include <latko/core/device/macros.hpp>

#if defined(LATKO_VENDOR_API)

#include <dlfcn.h>

#include <algorithm>
#include <array>

#include <latko/core/execution_space.hpp>

#include "vendor.hpp"

namespace latko::detail::device {
namespace {

using NativeStream = LATKO_GPU(Stream_t);
using NativeEvent = LATKO_GPU(Event_t);

/// Some releases of HIP keep the answer "not ready" as the last error.
bool is_ready(LATKO_GPU(Error_t) answer) {
  if (answer != LATKO_GPU(ErrorNotReady)) return true;
  if (LATKO_GPU(PeekAtLastError)() == answer) static_cast<void>(LATKO_GPU(GetLastError)());
  return false;
}

auto properties() {
#if defined(LATKO_BACKEND_CUDA)
  cudaDeviceProp found{};
#else
  hipDeviceProp_t found{};
#endif
  check(LATKO_GPU(GetDeviceProperties)(&found, current()), "naming itself");
  return found;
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

int current() {
  int device = 0;
  check(LATKO_GPU(GetDevice)(&device), "naming itself");
  return device;
}

bool is_in_use() {
#if defined(LATKO_BACKEND_CUDA)
  // Only the driver can tell, without making one, whether the thread has a context. The runtime has
  // loaded the driver.
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return false;
  const auto get_context = reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"));
  void* context = nullptr;
  const bool has_context =
      get_context != nullptr && get_context(&context) == 0 && context != nullptr;
  dlclose(driver);
  return has_context;
#else
  return false;
#endif
}

void select(int gpu) noexcept { static_cast<void>(LATKO_GPU(SetDevice)(gpu)); }

std::string name() { return properties().name; }

std::string identity() {
#if defined(LATKO_BACKEND_CUDA)
  // The parts of a card that MIG has divided share an address, but not this.
  const cudaUUID_t uuid = properties().uuid;
  return {uuid.bytes, sizeof uuid.bytes};
#else
  std::array<char, 64> address{};
  check(hipDeviceGetPCIBusId(address.data(), address.size() - 1, current()), "naming itself");
  return address.data();
#endif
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
  int most = 0;
  check(cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerMultiprocessor, current()),
        "naming itself");
  const int percent = bytes == 0 ? 0 : std::min(100, 100 * (bytes + kForTheDriver) / most + 1);
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, percent),
        "loading a kernel");
#endif
}

bool can_start_early([[maybe_unused]] const void* kernel) {
#if defined(LATKO_BACKEND_CUDA)
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
  return attributes.ptxVersion >= 90;
#else
  return false;
#endif
}

void start_kernel(const KernelStart& start) {
  auto* const stream = static_cast<NativeStream>(kernel_stream());
  const dim3 groups(start.groups);
  const dim3 threads(start.threads);
  const auto bytes = static_cast<std::size_t>(start.shared_bytes);
#if defined(LATKO_BACKEND_CUDA) && CUDART_VERSION >= 11080
  if (start.is_early) {
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{groups, threads, bytes, stream, &early, 1};
    static_cast<void>(cudaLaunchKernelExC(&config, start.kernel, start.arguments));
    return;
  }
#endif
  static_cast<void>(
      LATKO_GPU(LaunchKernel)(start.kernel, groups, threads, start.arguments, bytes, stream));
}

Stream kernel_stream() {
#if defined(LATKO_BACKEND_CUDA)
  return kernel_space().cuda_stream();
#else
  return kernel_space().hip_stream();
#endif
}

void adopt_stream(Stream stream) {
  set_execution_space(ExecutionSpace(static_cast<NativeStream>(stream)));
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

void copy(Stream stream, CopyRoute /*route*/, void* target, const void* source, std::size_t bytes) {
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

}  // namespace latko::detail::device

#endif
