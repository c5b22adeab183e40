#include <fmt/format.h>

#include <latko/core/lanes.hpp>
#include <latko/core/system_info.hpp>

#include "command.hpp"

namespace latko::cli {

Command define_info(CLI::App& /*app*/) {
  return [](const Communicator& world) {
    const SystemInfo system = system_info();
    const bool gpu_aware = gpu_aware_mpi() == Support::yes;
    Report report;
    report.json = {{"version", kVersion},
                   {"backend", kBackend},
                   {"kokkos_version", system.kokkos_version},
                   {"mpi_version", system.mpi_version},
                   {"cpu", system.cpu},
                   {"device", system.device},
                   {"gpu_aware_mpi", gpu_aware},
                   {"ranks", world.size()},
                   {"threads", system.threads},
                   {"simd_lanes", kMaxLanes}};
    report.text = fmt::format(
        "latko          {}\nback end       {} (Kokkos {})\nCPU            {}\n"
        "device         {}\nMPI            {}\nGPU-aware MPI  {}\nranks          {}\n"
        "threads        {} a rank\nSIMD lanes     {}\n",
        kVersion, kBackend, system.kokkos_version, system.cpu, system.device, system.mpi_version,
        gpu_aware ? "yes" : "no", world.size(), system.threads, kMaxLanes);
    return report;
  };
}

}  // namespace latko::cli
