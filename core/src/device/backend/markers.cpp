// The ranges that Nsight Systems and rocprof show.

#include <dlfcn.h>

#include <latko/core/device/macros.hpp>

#if defined(LATKO_VENDOR_API) && defined(LATKO_BACKEND_CUDA) && __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define LATKO_HAS_NVTX
#endif

#include "device/device_api.hpp"

namespace latko::detail::device {
namespace {

struct Markers {
  int (*push)(const char*) = nullptr;
  int (*pop)() = nullptr;
};

Markers find_markers() {
#if defined(LATKO_HAS_NVTX)
  return {nvtxRangePushA, nvtxRangePop};
#elif defined(LATKO_KOKKOS_ONLY)
  return {};
#else
  // rocprofv3 loads its ROCTx by itself. For the older rocprof, the program must.
  void* library = RTLD_DEFAULT;
  if (kOnGpu && dlsym(library, "roctxRangePushA") == nullptr) {
    if (void* loaded = dlopen("libroctx64.so", RTLD_LAZY)) library = loaded;
  }
  void* push = dlsym(library, "roctxRangePushA");
  void* pop = dlsym(library, "roctxRangePop");
  if (push == nullptr || pop == nullptr) return {};
  return {reinterpret_cast<int (*)(const char*)>(push), reinterpret_cast<int (*)()>(pop)};
#endif
}

const Markers& markers() {
  static const Markers found = find_markers();
  return found;
}

}  // namespace

void push_marker(const char* name) {
  if (markers().push != nullptr) markers().push(name);
}

void pop_marker() {
  if (markers().pop != nullptr) markers().pop();
}

}  // namespace latko::detail::device
