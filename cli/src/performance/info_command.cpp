#include <latko/core/detail/device/system_report.hpp>
#include <latko/core/detail/report/text.hpp>
#include <latko/core/device/lanes.hpp>

#include "command.hpp"

namespace latko::cli {

Command define_info(CLI::App& /*app*/) {
  return [](const Communicator& world) {
    const SystemInfo system = system_info();
    const bool gpu_aware = gpu_aware_mpi() == Support::yes;
    const std::vector<std::string> warnings = system_warnings(world);
    Report report;
    report.json = detail::system_json<Json>(system, world.size());
    report.json.update(
        {{"gpu_aware_mpi", gpu_aware}, {"simd_lanes", kMaxLanes}, {"warnings", warnings}});
    auto rows = detail::system_rows(system, world.size());
    rows.push_back({"GPU-aware MPI", gpu_aware ? "yes" : "no"});
    rows.push_back({"SIMD lanes", std::to_string(kMaxLanes)});
    for (const std::string& warning : warnings) rows.push_back({"WARNING", warning});
    report.text = detail::aligned(rows, 2);
    return report;
  };
}

}  // namespace latko::cli
