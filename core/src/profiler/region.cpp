// The scopes that a running Profiler is told of.

#include <dlfcn.h>

#include <latko/core/config.hpp>
#include <latko/core/error.hpp>
#include <latko/core/profiler.hpp>

#if defined(LATKO_BACKEND_CUDA) && __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define LATKO_HAS_NVTX
#endif

#include "kokkos_watch.hpp"
#include "recorder.hpp"

namespace latko {
namespace {

using detail::KokkosWatch;
using detail::Recorder;

/// The calls by which a vendor's profiler learns of a range.
struct Markers {
  int (*push)(const char*) = nullptr;
  int (*pop)() = nullptr;
};

Markers find_markers() {
#if defined(LATKO_HAS_NVTX)
  return {nvtxRangePushA, nvtxRangePop};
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

Region::Region(const char* name, RegionKind kind) {
  if (name == nullptr) throw InputError("a region needs a name");
  if (Recorder* recorder = Recorder::current()) ticket_ = recorder->enter(name, kind);
  told_kokkos_ = KokkosWatch::push_region(name);
  if (markers().push != nullptr) markers().push(name);
}

Region::~Region() {
  try {
    if (told_kokkos_) KokkosWatch::pop_region();
    if (Recorder* recorder = Recorder::current()) recorder->leave(ticket_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // A device that has failed fails the next wait too, which can throw.
  }
  if (markers().pop != nullptr) markers().pop();
}

void declare_work(const std::string& label, double flops, double bytes) {
  detail::require(flops >= 0 && bytes >= 0, "the work of kernel '{}' must not be negative", label);
  if (Recorder* recorder = Recorder::current()) recorder->declare_work(label, flops, bytes);
}

}  // namespace latko
