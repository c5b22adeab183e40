#include "recorder.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include <latko/core/detail/report/text.hpp>

#include "kokkos_watch.hpp"

namespace latko::detail {
namespace {

constexpr std::size_t kLongestName = 60;

// The first names of a trace are those of the routes, and then this one.
constexpr int kMpiName = 4;

// Timing a short launch holds up an H100 for about 1% of this.
constexpr double kSamplingPeriod = 1.5e-3;

thread_local Recorder* current_recorder = nullptr;
std::uint64_t last_ticket = 0;

double peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

template <class Entry>
void sort_by_time(std::vector<Entry>& entries) {
  std::stable_sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
    return a.total.seconds > b.total.seconds;
  });
}

}  // namespace

Recorder::Recorder(const std::string& title, std::string trace_region, std::size_t trace_events)
    : timers_(clock_, [this](const DeviceTimers::Tag& tag, double start,
                             double seconds) { charge(tag, start, seconds); }),
      trace_region_(std::move(trace_region)),
      trace_events_(trace_events),
      device_bytes_(static_cast<double>(mutable_profile().device_bytes)),
      peak_device_bytes_(device_bytes_) {
  for (int route = 0; route < kRoutes; ++route) add_name(name_of(static_cast<CopyRoute>(route)));
  add_name("MPI wait");
  trace_.events.reserve(trace_events_);
  nodes_.push_back({add_name(shortened(title, kLongestName)), RegionKind::work});
  const bool is_traced = trace_region_.empty() || trace_region_ == title;
  const double start = now();
  visits_.push_back({++last_ticket, 0, true, is_traced, start,
                     is_traced ? add_event(Track::regions, nodes_[0].name, start, 0) : -1});
  current_recorder = this;
}

Recorder::~Recorder() {
  if (current_recorder == this) current_recorder = nullptr;
}

Recorder* Recorder::current() { return current_recorder; }

int Recorder::add_name(std::string name) {
  trace_.names.push_back(std::move(name));
  return static_cast<int>(trace_.names.size()) - 1;
}

int Recorder::add_event(Track track, int name, double start, double seconds) {
  if (trace_.events.size() >= trace_events_) {
    trace_.is_cut = true;
    return -1;
  }
  trace_.events.push_back({track, name, start, seconds});
  return static_cast<int>(trace_.events.size()) - 1;
}

std::uint64_t Recorder::enter(std::string_view name, RegionKind kind) {
  synchronize();
  timers_.drain();
  const Visit outer = visits_.back();
  Visit visit{++last_ticket, outer.node, true, outer.is_traced || name == trace_region_, 0, -1};
  const Places& known = nodes_[outer.node].children;
  if (const auto found = known.find(name); found != known.end()) {
    visit.node = found->second;
  } else if (nodes_.size() < kMostRegions) {
    visit.node = static_cast<int>(nodes_.size());
    nodes_[outer.node].children.emplace(name, visit.node);
    const bool is_within_files = nodes_[outer.node].kind == RegionKind::files;
    nodes_.push_back(
        {add_name(shortened(name, kLongestName)), is_within_files ? RegionKind::files : kind});
  } else {
    visit.is_counted = false;
  }
  visit.start = now();
  if (visit.is_traced && visit.is_counted)
    visit.event = add_event(Track::regions, nodes_[visit.node].name, visit.start, 0);
  visits_.push_back(visit);
  return visit.ticket;
}

void Recorder::leave(std::uint64_t ticket) {
  const auto first = std::find_if(visits_.begin(), visits_.end(),
                                  [&](const Visit& visit) { return visit.ticket == ticket; });
  if (first == visits_.end()) return;
  synchronize();
  timers_.drain();
  const double end = now();
  for (auto visit = first; visit != visits_.end(); ++visit) {
    if (!visit->is_counted) continue;
    ++nodes_[visit->node].calls;
    nodes_[visit->node].seconds += end - visit->start;
    if (visit->event >= 0) trace_.events[visit->event].seconds = end - visit->start;
  }
  visits_.erase(first, visits_.end());
}

int Recorder::kernel_of(std::string_view label, bool is_application) {
  Places& places = kernel_places_[is_application ? 1 : 0];
  auto found = places.find(label);
  if (found == places.end() && places.size() >= kMostKernels) {
    label = "(others)";
    found = places.find(label);
  }
  if (found != places.end()) return found->second;
  const std::string name = short_kernel_name(std::string(label));
  kernels_.push_back({add_name(name), {name, is_application}});
  return places.emplace(label, static_cast<int>(kernels_.size()) - 1).first->second;
}

DeviceTimers::Tag Recorder::tag_for(int label, bool is_copy) const {
  return {visits_.back().node, label, is_copy, visits_.back().is_traced && !trace_.is_cut};
}

/// Estimated launches may reach past the start of the next one that was timed.
void Recorder::end_traced_kernels_by(double time) {
  for (auto event = trace_.events.rbegin(); event != trace_.events.rend(); ++event) {
    if (event->track != Track::kernels) continue;
    if (event->start + event->seconds <= time) return;
    event->start = std::min(event->start, time);
    event->seconds = time - event->start;
  }
}

void Recorder::charge(const DeviceTimers::Tag& tag, double start, double seconds) {
  Node& node = nodes_[tag.node];
  if (tag.is_copy) {
    node.copies[tag.label].seconds += seconds;
    if (tag.is_traced) add_event(Track::copies, tag.label, start, seconds);
  } else {
    node.kernel_seconds += seconds;
    kernels_[tag.label].result.total.seconds += seconds;
    if (!tag.is_traced) return;
    end_traced_kernels_by(start);
    add_event(Track::kernels, kernels_[tag.label].name, start, seconds);
  }
}

/// Null if every launch must be timed, as when the kernel states no flops or bytes to compare by.
LaunchSampler* Recorder::sampler_for(const KernelInfo& kernel) {
  if (!kOnGpu) return nullptr;
  const std::tuple key{launching_, kernel.flops, kernel.bytes};
  auto found = samplers_.find(key);
  if (found == samplers_.end()) {
    if (samplers_.size() >= kMostKernels) return nullptr;
    // A first launch may load its code, which only an idle device lets the timers leave out.
    synchronize();
    found = samplers_.try_emplace(key, kSamplingPeriod).first;
  }
  return kernel.flops + kernel.bytes > 0 ? &found->second : nullptr;
}

void Recorder::begin_kernel(const KernelInfo& kernel) {
  KokkosWatch::suspend();
  launching_ = kernel_of(kernel.label, false);
  timers_.begin(device::kernel_stream(), sampler_for(kernel));
}

void Recorder::end_kernel(const KernelInfo& kernel, bool is_tunable) {
  timers_.end(device::kernel_stream(), tag_for(launching_, false));
  KernelResult& result = kernels_[launching_].result;
  result.is_tunable = result.is_tunable || is_tunable;
  ++result.total.launches;
  result.total.flops += kernel.flops;
  result.total.bytes += kernel.bytes;
  KokkosWatch::resume();
}

void Recorder::add_application_kernel(std::string_view label, double start, double bytes) {
  const double seconds = now() - start;
  timers_.drain();
  const int place = kernel_of(label, true);
  charge(tag_for(place, false), start, seconds);
  Kernel& kernel = kernels_[place];
  ++kernel.result.total.launches;
  kernel.result.total.flops += kernel.declared_flops;
  kernel.result.total.bytes += kernel.declared_bytes + bytes;
}

void Recorder::declare_work(std::string_view label, double flops, double bytes) {
  Kernel& kernel = kernels_[kernel_of(label, true)];
  kernel.declared_flops = flops;
  kernel.declared_bytes = bytes;
}

void Recorder::count_copy(CopyRoute route, std::size_t bytes) {
  CopyProfile& copies = nodes_[visits_.back().node].copies[static_cast<int>(route)];
  ++copies.count;
  copies.bytes += static_cast<std::int64_t>(bytes);
}

void Recorder::begin_copy(device::Stream stream) {
  KokkosWatch::suspend();  // the copy may be Kokkos's deep_copy
  timers_.begin(stream);
}

void Recorder::end_copy(device::Stream stream, CopyRoute route, std::size_t bytes) {
  KokkosWatch::resume();
  timers_.end(stream, tag_for(static_cast<int>(route), true));
  count_copy(route, bytes);
}

void Recorder::add_copy(CopyRoute route, std::size_t bytes, double start) {
  charge(tag_for(static_cast<int>(route), true), start, now() - start);
  count_copy(route, bytes);
}

void Recorder::add_sums(std::size_t bytes) {
  count_copy(CopyRoute::device_to_host, bytes);
  ++nodes_[visits_.back().node].sums;
}

void Recorder::add_mpi_wait(double seconds) {
  nodes_[visits_.back().node].mpi_seconds += seconds;
  if (visits_.back().is_traced) add_event(Track::mpi, kMpiName, now() - seconds, seconds);
}

void Recorder::add_device_bytes(double change) {
  device_bytes_ = std::max(0.0, device_bytes_ + change);
  peak_device_bytes_ = std::max(peak_device_bytes_, device_bytes_);
}

TimeSplit Recorder::add_phases(ProfileResult& result, int node, const PhaseResult& parent) const {
  const Node& here = nodes_[node];
  const std::string& name = trace_.names[here.name];
  // The whole is no part of the paths within it.
  PhaseResult phase{name,
                    parent.depth > 0 ? parent.path + " / " + name : name,
                    parent.depth + 1,
                    here.kind,
                    here.calls,
                    here.seconds};
  TimeSplit& split = phase.split;
  split.kernels = here.kernel_seconds;
  split.mpi_wait = here.mpi_seconds;
  for (int route = 0; route < kRoutes; ++route) {
    const auto way = static_cast<CopyRoute>(route);
    split.copies += here.copies[route].seconds;
    if (here.copies[route].count == 0) continue;
    result.copies.push_back(
        {phase.path, way, here.copies[route], way == CopyRoute::device_to_host ? here.sums : 0});
  }

  std::vector<int> children;
  double rest = here.seconds - split.kernels - split.copies - split.mpi_wait;
  for (const auto& [label, child] : here.children) {
    children.push_back(child);
    rest -= nodes_[child].seconds;
  }
  (here.kind == RegionKind::files ? split.io : split.unaccounted) = std::max(0.0, rest);
  phase.own_unaccounted = split.unaccounted;

  const std::size_t place = result.phases.size();
  result.phases.emplace_back();
  std::sort(children.begin(), children.end());
  for (const int child : children) {
    const TimeSplit inner = add_phases(result, child, phase);
    split.kernels += inner.kernels;
    split.copies += inner.copies;
    split.mpi_wait += inner.mpi_wait;
    split.io += inner.io;
    split.unaccounted += inner.unaccounted;
  }
  result.phases[place] = phase;
  return split;
}

ProfileResult Recorder::finish() {
  current_recorder = nullptr;
  stop_observing();
  leave(visits_.front().ticket);
  ProfileResult result;
  const TimeSplit split = add_phases(result, 0, {"", "", -1});
  for (const Kernel& kernel : kernels_) {
    if (kernel.result.total.launches > 0) result.kernels.push_back(kernel.result);
  }
  sort_by_time(result.kernels);
  sort_by_time(result.copies);
  result.ranks = {{nodes_[0].seconds, split, peak_device_bytes_, peak_resident_bytes()}};
  return result;
}

}  // namespace latko::detail
