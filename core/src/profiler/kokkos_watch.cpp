#include "kokkos_watch.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include <latko/core/detail/device/kokkos_compat.hpp>

#include "recorder.hpp"

namespace latko::detail {
namespace {

namespace tools = Kokkos::Tools::Experimental;
using Kokkos::Tools::SpaceHandle;

// Even an empty kernel is on the device for a fifth of the time that the host waits for it.
constexpr double kLargestDelay = 0.8;

/// A kernel or a deep_copy under way.
struct Activity {
  std::string label;
  bool is_copy = false;
  CopyRoute route = CopyRoute::host_to_host;
  std::uint64_t bytes = 0;
  double start = 0;
};

// Only the watched thread touches these, except for the two event sets.
tools::EventSet other_tool;
tools::EventSet both_tools;
bool is_watching = false;
Activity activity;
int depth = 0;  // what runs within a kernel or a copy is part of it
std::vector<std::uint64_t> tickets;
double launch_seconds = 0;

struct Nothing {
  KOKKOS_FUNCTION void operator()(int /*item*/) const {}
};

/// What starting a kernel on an idle GPU and waiting for it add to its time. No tool sees this.
double time_of_a_launch() {
  if (!kOnGpu) return 0;
  constexpr int kTries = 16;
  tools::set_callbacks({});
  double least = HUGE_VAL;
  for (int i = 0; i < kTries; ++i) {
    const Stopwatch watch;
    Kokkos::parallel_for("nothing", 1, Nothing{});
    Kokkos::fence();
    least = std::min(least, watch.seconds());
  }
  return least;
}

template <class Callback, class... Arguments>
void forward(Callback callback, Arguments... arguments) {
  if (callback != nullptr) callback(arguments...);
}

bool is_device(const SpaceHandle& space) {
  const std::string_view name = space.name;
  return name != "Host" && name.find("Pinned") == std::string_view::npos;
}

void end_activity() {
  Recorder* recorder = Recorder::current();
  if (recorder == nullptr || depth == 0) return;
  if (--depth > 0) return;
  Kokkos::fence();
  // Kokkos 3 ends an uninitialised View with an empty kernel.
  if (!activity.is_copy && activity.label == "Kokkos::View::destruction []") return;
  if (!activity.is_copy) {
    const double delay =
        std::min(launch_seconds, kLargestDelay * (recorder->now() - activity.start));
    recorder->add_application_kernel(activity.label, activity.start + delay,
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
  // Whether Kokkos itself waits around a kernel depends on its release, and on the other tool.
  Kokkos::fence();
  activity.label = label;
  activity.is_copy = false;
  activity.bytes = 0;
  activity.start = recorder->now();
}

template <auto Callback>
void end_kernel(std::uint64_t id) {
  end_activity();
  forward(other_tool.*Callback, id);
}

void begin_copy(SpaceHandle to, const char* to_label, const void* target, SpaceHandle from,
                const char* from_label, const void* source, std::uint64_t bytes) {
  forward(other_tool.begin_deep_copy, to, to_label, target, from, from_label, source, bytes);
  const Recorder* recorder = Recorder::current();
  if (recorder == nullptr || depth++ > 0) return;
  Kokkos::fence();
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
  end_activity();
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
  launch_seconds = time_of_a_launch();
  depth = 0;
  tickets.clear();
  is_watching = true;
  resume();
}

KokkosWatch::~KokkosWatch() {
  suspend();
  is_watching = false;
}

void KokkosWatch::suspend() {
  if (is_watching) tools::set_callbacks(other_tool);
}

void KokkosWatch::resume() {
  if (is_watching) tools::set_callbacks(both_tools);
}

bool KokkosWatch::push_region(const char* name) {
  const bool is_watched = Recorder::current() != nullptr;
  if (is_watched) suspend();
  const bool has_tool = Kokkos::Profiling::profileLibraryLoaded();
  if (has_tool) Kokkos::Profiling::pushRegion(name);
  if (is_watched) resume();
  return has_tool;
}

void KokkosWatch::pop_region() {
  const bool is_watched = Recorder::current() != nullptr;
  if (is_watched) suspend();
  Kokkos::Profiling::popRegion();
  if (is_watched) resume();
}

}  // namespace latko::detail
