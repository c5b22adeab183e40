// The scopes that a running Profiler is told of.

#include <latko/core/error.hpp>
#include <latko/core/profiler.hpp>

#include "device/device_api.hpp"
#include "kokkos_watch.hpp"
#include "recorder.hpp"

namespace latko {
namespace {

using detail::KokkosWatch;
using detail::Recorder;

}  // namespace

Region::Region(const char* name, RegionKind kind) {
  if (name == nullptr) throw InputError("a region needs a name");
  if (Recorder* recorder = Recorder::current()) ticket_ = recorder->enter(name, kind);
  told_kokkos_ = KokkosWatch::push_region(name);
  detail::device::push_marker(name);
}

Region::~Region() {
  try {
    if (told_kokkos_) KokkosWatch::pop_region();
    if (Recorder* recorder = Recorder::current()) recorder->leave(ticket_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // A device that has failed fails the next wait too, which can throw.
  }
  detail::device::pop_marker();
}

void declare_work(const std::string& label, double flops, double bytes) {
  detail::require(flops >= 0 && bytes >= 0, "the work of kernel '{}' must not be negative", label);
  if (Recorder* recorder = Recorder::current()) recorder->declare_work(label, flops, bytes);
}

}  // namespace latko
