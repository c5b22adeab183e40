#include <latko/core/profiler.hpp>

#include "binding.hpp"

namespace latko::python {
namespace {

using HeldRegion = Held<std::unique_ptr<Region>>;

struct Profiling {
  Communicator ranks;
  ProfilerOptions options;
  std::unique_ptr<Profiler> running = nullptr;
  std::optional<ProfileResult> result = std::nullopt;
};
using HeldProfiler = Held<Profiling>;

void bind_totals(nb::module_& module) {
  record<CopyProfile>(module, "Copies", "Copies or messages along one route.")
      .def_ro("count", &CopyProfile::count)
      .def_ro("bytes", &CopyProfile::bytes)
      .def_ro("seconds", &CopyProfile::seconds);
  record<KernelProfile>(module, "Work", "What some kernels did.")
      .def_ro("launches", &KernelProfile::launches)
      .def_ro("flops", &KernelProfile::flops)
      .def_ro("bytes", &KernelProfile::bytes)
      .def_ro("seconds", &KernelProfile::seconds);
  record<Profile>(module, "Totals",
                  "What latko has done in this process. Only a Profiler times kernels and copies.")
      .def_ro("all_kernels", &Profile::all_kernels)
      .def_ro("host_to_device", &Profile::host_to_device)
      .def_ro("device_to_host", &Profile::device_to_host)
      .def_ro("device_to_device", &Profile::device_to_device)
      .def_ro("messages", &Profile::messages)
      .def_ro("allocations", &Profile::allocations)
      .def_ro("device_bytes", &Profile::device_bytes)
      .def_ro("peak_device_bytes", &Profile::peak_device_bytes);
  module.def("profile", profile, Guarded(),
             "The totals of this rank as they stand now. They are always on.");
}

void bind_profile_results(nb::module_& module) {
  record<TimeSplit>(module, "TimeSplit", "Where a region's seconds went.")
      .def_ro("kernels", &TimeSplit::kernels)
      .def_ro("copies", &TimeSplit::copies)
      .def_ro("mpi_wait", &TimeSplit::mpi_wait)
      .def_ro("io", &TimeSplit::io)
      .def_ro("unaccounted", &TimeSplit::unaccounted);
  record<PhaseResult>(module, "Phase",
                      "All visits to a region by one path, with the regions within it.")
      .def_ro("name", &PhaseResult::name)
      .def_ro("path", &PhaseResult::path)
      .def_ro("calls", &PhaseResult::calls)
      .def_ro("seconds", &PhaseResult::seconds)
      .def_ro("split", &PhaseResult::split);
  record<KernelResult>(module, "Kernel", "All launches of one kernel.")
      .def_ro("name", &KernelResult::name)
      .def_ro("total", &KernelResult::total)
      .def_ro("roofline_fraction", &KernelResult::roofline_fraction);
  const auto along = [](CopyRoute route) {
    return [route](const ProfileResult& result) { return copies_along(result, route).total; };
  };
  record<ProfileResult>(module, "ProfileResult",
                        "The profile of all ranks. print() shows its tables.")
      .def_ro("phases", &ProfileResult::phases, "Depth first; the first is the whole.")
      .def_ro("kernels", &ProfileResult::kernels, "The largest first.")
      .def_ro("findings", &ProfileResult::findings)
      .def_prop_ro("host_to_device", along(CopyRoute::host_to_device))
      .def_prop_ro("device_to_host", along(CopyRoute::device_to_host))
      .def("__str__", summary_of);
}

void bind_profiler(nb::module_& module) {
  const ProfilerOptions usual;
  nb::class_<HeldProfiler>(
      module, "Profiler",
      "Profiles a `with` block of this thread. With a folder, it writes its reports there.")
      .def(
          "__init__",
          [](HeldProfiler* self, const std::optional<Path>& folder, const std::string& title,
             const std::string& trace_region, int trace_events, bool measure_ceilings,
             const OptionalComm& comm) {
            new (self) HeldProfiler(
                {ranks_of(comm),
                 {folder.value_or(Path()), title, trace_region, trace_events, measure_ceilings}});
          },
          "folder"_a = nb::none(), nb::kw_only(), "title"_a = usual.title,
          "trace_region"_a = usual.trace_region, "trace_events"_a = usual.trace_events,
          "measure_ceilings"_a = usual.measure_ceilings, comm_argument(), Guarded())
      .def(
          "__enter__",
          [](HeldProfiler& self) -> HeldProfiler& {
            self->running = std::make_unique<Profiler>(self->ranks, self->options);
            self->result.reset();
            return self;
          },
          nb::rv_policy::none, Guarded())
      .def(
          "__exit__",
          [](const HeldProfiler& self, const Anything& type, const Anything& /*value*/,
             const Anything& /*traceback*/) {
            // After an exception the other ranks may never come.
            const bool has_failed = !type.object.is_none();
            const Call call;
            const std::unique_ptr<Profiler> running = std::move(self->running);
            if (running && !has_failed) self->result = running->finish();
          },
          "type"_a.none(), "value"_a.none(), "traceback"_a.none())
      .def_prop_ro(
          "result",
          [](const HeldProfiler& self) {
            const std::optional<ProfileResult>& result = self->result;
            if (!result)
              throw InputError(
                  "a Profiler has its result after its `with` block has ended without an error");
            return *result;
          },
          "What it found, after the block.")
      .def("__repr__", [](const HeldProfiler& self) {
        return self->running ? "<latko.Profiler, running>" : "<latko.Profiler>";
      });
}

}  // namespace

void bind_profiles(nb::module_& module) {
  bind_totals(module);
  bind_profile_results(module);
  bind_profiler(module);
  nb::class_<HeldRegion>(module, "OpenRegion", "What latko.region holds.")
      .def(
          "__init__",
          [](HeldRegion* self, const std::string& name) {
            // That profile starts with the first communicator, and must see this region begin.
            if (!has_started() && !ProfilerOptions::from_environment().folder.empty()) ranks_of({});
            new (self) HeldRegion(std::make_unique<Region>(name));
          },
          "name"_a, Guarded())
      .def(
          "end", [](const HeldRegion& self) { self->reset(); }, Guarded(), "Leaves the region.");
}

}  // namespace latko::python
