#include "kokkos_watch.hpp"

#include <string_view>
#include <vector>

#include <latko/core/detail/kokkos_compat.hpp>

#include "recorder.hpp"

namespace latko::detail {
namespace {

namespace tools = Kokkos::Tools::Experimental;
using Kokkos::Tools::SpaceHandle;

/// A kernel or a deep_copy under way.
struct Activity {
  std::string label;
  bool is_copy = false;
  CopyRoute route = CopyRoute::host_to_host;
  std::uint64_t bytes = 0;
  double start = 0;
};

// But for the two sets, only the watched thread touches these.
tools::EventSet other_tool;
tools::EventSet both_tools;
bool is_watching = false;
Activity activity;
int depth = 0;  // what runs within a kernel or a copy is part of it
std::vector<std::uint64_t> tickets;

template <class Callback, class... Arguments>
void forward(Callback callback, Arguments... arguments) {
  if (callback != nullptr) callback(arguments...);
}

/// Kokkos waits before it reports a kernel, unless the other tool has asked it not to.
void finish_work(bool is_kernel) {
  if (!is_kernel || other_tool.request_tool_settings != nullptr) Kokkos::fence();
}

bool is_device(const SpaceHandle& space) {
  const std::string_view name = space.name;
  return name != "Host" && name.find("Pinned") == std::string_view::npos;
}

void end_activity(bool is_kernel) {
  Recorder* recorder = Recorder::current();
  if (recorder == nullptr || depth == 0) return;
  if (--depth > 0) return;
  finish_work(is_kernel);
  // Kokkos 3 ends an uninitialised View with an empty kernel.
  if (!activity.is_copy && activity.label == "Kokkos::View::destruction []") return;
  if (!activity.is_copy) {
    recorder->add_application_kernel(activity.label, activity.start,
                                     static_cast<double>(activity.bytes));
  } else if (activity.bytes > 0) {
    recorder->add_copy(activity.route, activity.bytes, activity.start);
  }
}

template <auto Callback>
void begin_kernel(const char* label, std::uint32_t device, std::uint64_t* id) {
  forward(other_tool.*Callback, label, device, id);
  const Recorder* recorder = Recorder::current();
  if (recorder == nullptr || depth++ > 0) return;
  finish_work(true);
  activity.label = label;
  activity.is_copy = false;
  activity.bytes = 0;
  activity.start = recorder->now();
}

template <auto Callback>
void end_kernel(std::uint64_t id) {
  end_activity(true);
  forward(other_tool.*Callback, id);
}

void begin_copy(SpaceHandle to, const char* to_label, const void* target, SpaceHandle from,
                const char* from_label, const void* source, std::uint64_t bytes) {
  forward(other_tool.begin_deep_copy, to, to_label, target, from, from_label, source, bytes);
  const Recorder* recorder = Recorder::current();
  if (recorder == nullptr || depth++ > 0) return;
  finish_work(false);
  // By these names, Kokkos reports filling a View with one value as a copy.
  const std::string_view name = from_label;
  activity.is_copy = name != "Scalar" && name != "(none)";
  if (!activity.is_copy) activity.label.assign("fill ").append(to_label);
  const CopyRoute inward =
      is_device(from) ? CopyRoute::device_to_device : CopyRoute::host_to_device;
  const CopyRoute outward = is_device(from) ? CopyRoute::device_to_host : CopyRoute::host_to_host;
  activity.route = is_device(to) ? inward : outward;
  activity.bytes = target == source ? 0 : bytes;
  activity.start = recorder->now();
}

void end_copy() {
  end_activity(false);
  forward(other_tool.end_deep_copy);
}

void begin_region(const char* name) {
  forward(other_tool.push_region, name);
  if (Recorder* recorder = Recorder::current())
    tickets.push_back(recorder->enter(name, RegionKind::work));
}

void end_region() {
  Recorder* recorder = Recorder::current();
  if (recorder != nullptr && !tickets.empty()) {
    recorder->leave(tickets.back());
    tickets.pop_back();
  }
  forward(other_tool.pop_region);
}

template <auto Callback, int Sign>
void change_memory(SpaceHandle space, const char* label, const void* data, std::uint64_t bytes) {
  forward(other_tool.*Callback, space, label, data, bytes);
  Recorder* recorder = Recorder::current();
  if (recorder != nullptr && std::string_view(space.name) == DeviceSpace::name())
    recorder->add_device_bytes(Sign * static_cast<double>(bytes));
}

}  // namespace

KokkosWatch::KokkosWatch() {
  using Set = tools::EventSet;
  both_tools = other_tool = tools::get_callbacks();
  both_tools.begin_parallel_for = begin_kernel<&Set::begin_parallel_for>;
  both_tools.begin_parallel_reduce = begin_kernel<&Set::begin_parallel_reduce>;
  both_tools.begin_parallel_scan = begin_kernel<&Set::begin_parallel_scan>;
  both_tools.end_parallel_for = end_kernel<&Set::end_parallel_for>;
  both_tools.end_parallel_reduce = end_kernel<&Set::end_parallel_reduce>;
  both_tools.end_parallel_scan = end_kernel<&Set::end_parallel_scan>;
  both_tools.begin_deep_copy = begin_copy;
  both_tools.end_deep_copy = end_copy;
  both_tools.push_region = begin_region;
  both_tools.pop_region = end_region;
  both_tools.allocate_data = change_memory<&Set::allocate_data, 1>;
  both_tools.deallocate_data = change_memory<&Set::deallocate_data, -1>;
  depth = 0;
  tickets.clear();
  is_watching = true;
  look_again();
}

KokkosWatch::~KokkosWatch() {
  look_away();
  is_watching = false;
}

void KokkosWatch::look_away() {
  if (is_watching) tools::set_callbacks(other_tool);
}

void KokkosWatch::look_again() {
  if (is_watching) tools::set_callbacks(both_tools);
}

bool KokkosWatch::push_region(const char* name) {
  const bool is_watched = Recorder::current() != nullptr;
  if (is_watched) look_away();
  const bool has_tool = Kokkos::Profiling::profileLibraryLoaded();
  if (has_tool) Kokkos::Profiling::pushRegion(name);
  if (is_watched) look_again();
  return has_tool;
}

void KokkosWatch::pop_region() {
  const bool is_watched = Recorder::current() != nullptr;
  if (is_watched) look_away();
  Kokkos::Profiling::popRegion();
  if (is_watched) look_again();
}

}  // namespace latko::detail
