// Adds up what happens on one rank while a Profiler runs.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <latko/core/detail/runtime/observer.hpp>
#include <latko/core/device/kernel_info.hpp>

#include "device_timers.hpp"
#include "profile_report.hpp"

namespace latko::detail {

class Recorder final : public Observer {
 public:
  /// Beyond these, regions count as part of the one around them, and kernels share one entry.
  static constexpr std::size_t kMostRegions = 4096;
  static constexpr std::size_t kMostKernels = 4096;

  /// Becomes the current one of this thread.
  Recorder(const std::string& title, std::string trace_region, std::size_t trace_events);
  ~Recorder() override;

  /// Null unless this thread is being watched.
  static Recorder* current();

  double now() const { return clock_.seconds(); }

  /// Returns a ticket, never zero, for `leave`.
  std::uint64_t enter(std::string_view name, RegionKind kind);
  /// Also leaves the regions within. A ticket that is not in use is ignored.
  void leave(std::uint64_t ticket);

  // latko's own work is timed on the device.
  void begin_kernel(const KernelInfo& kernel) override;
  void end_kernel(const KernelInfo& kernel, bool is_tunable) override;
  void begin_copy(device::Stream stream) override;
  void end_copy(device::Stream stream, CopyRoute route, std::size_t bytes) override;
  void add_sums(std::size_t bytes) override;
  void add_mpi_wait(double seconds) override;

  // A kernel or a copy of the application's has just ended. It began at `start`.
  void add_application_kernel(std::string_view label, double start, double bytes = 0);
  void add_copy(CopyRoute route, std::size_t bytes, double start);

  void add_device_bytes(double change);
  void declare_work(std::string_view label, double flops, double bytes);

  /// Leaves all regions, and returns the phases, kernels and copies, and this rank's totals as the
  /// only rank. Nothing more may be recorded.
  ProfileResult finish();
  const Trace& trace() const { return trace_; }

 private:
  static constexpr int kRoutes = 4;
  using Places = std::map<std::string, int, std::less<>>;

  /// `seconds` includes the nested regions, and the other times do not.
  struct Node {
    int name;
    RegionKind kind;
    Places children = {};
    std::int64_t calls = 0;
    double seconds = 0;
    double kernel_seconds = 0;
    double mpi_seconds = 0;
    std::array<CopyProfile, kRoutes> copies = {};
    std::int64_t sums = 0;
  };

  struct Visit {
    std::uint64_t ticket;
    int node;
    bool is_counted;
    bool is_traced;
    double start;
    int event;  // in the trace, or -1
  };

  struct Kernel {
    int name;
    KernelResult result;
    double declared_flops = 0;
    double declared_bytes = 0;
  };

  int add_name(std::string name);
  int kernel_of(std::string_view label, bool is_application);
  LaunchSampler* sampler_for(const KernelInfo& kernel);
  DeviceTimers::Tag tag_for(int label, bool is_copy) const;
  int add_event(Track track, int name, double start, double seconds);
  void end_traced_kernels_by(double time);
  void charge(const DeviceTimers::Tag& tag, double start, double seconds);
  void count_copy(CopyRoute route, std::size_t bytes);
  TimeSplit add_phases(ProfileResult& result, int node, const PhaseResult& parent) const;

  Stopwatch clock_;
  DeviceTimers timers_;
  std::string trace_region_;
  std::size_t trace_events_;
  Trace trace_;
  std::vector<Node> nodes_;
  std::vector<Visit> visits_;
  std::array<Places, 2> kernel_places_;  // latko's, and the application's
  std::vector<Kernel> kernels_;
  int launching_ = 0;
  std::map<std::tuple<int, double, double>, LaunchSampler> samplers_;  // by kernel, flops and bytes
  double device_bytes_;
  double peak_device_bytes_;
};

}  // namespace latko::detail
