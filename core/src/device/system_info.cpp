#include <latko/core/device/system_info.hpp>

#include <dlfcn.h>
#include <mpi.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <string_view>

#include <latko/core/detail/device/kokkos_compat.hpp>
#include <latko/core/error.hpp>

#include "device_api.hpp"

namespace latko {
namespace {

std::string cpu_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const auto colon = line.find(": ");
    if (line.rfind("model name", 0) == 0 && colon != std::string::npos) {
      return line.substr(colon + 2);
    }
  }
  return "unknown";
}

std::string mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

std::string compiler_name() {
#if defined(__clang__)
  return detail::formatted("Clang {}.{}.{}", __clang_major__, __clang_minor__,
                           __clang_patchlevel__);
#else
  return detail::formatted("GCC {}.{}.{}", __GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__);
#endif
}

}  // namespace

SystemInfo system_info() {
  const std::string cpu = cpu_name();
  const detail::GpuSoftware gpu = detail::device::software();
  const auto named = [&](const detail::Release& release) {
    return kOnGpu ? detail::formatted("{} {}.{}", gpu.name, release.number, release.update)
                  : "none";
  };
  return {detail::formatted("{}.{}.{}", KOKKOS_VERSION / 10000, KOKKOS_VERSION / 100 % 100,
                            KOKKOS_VERSION % 100),
          mpi_version(),
          cpu,
          kOnGpu ? detail::device::name() : cpu,
          detail::host_threads(),
          compiler_name(),
          named(gpu.toolkit),
          named(gpu.driver)};
}

Support gpu_aware_mpi() {
  if (!kOnGpu) return Support::no;
  // Cray MPICH, MVAPICH and Intel MPI take device pointers once the user has set a variable.
  for (const char* variable :
       {"MPICH_GPU_SUPPORT_ENABLED", "MV2_USE_CUDA", "MV2_USE_ROCM", "I_MPI_OFFLOAD"}) {
    const char* value = std::getenv(variable);
    const bool is_open_mpi = mpi_version().rfind("Open MPI", 0) == 0;
    if (value != nullptr && std::string_view(value) != "0" && !is_open_mpi) return Support::yes;
  }
  // Open MPI and MPICH can be asked. The lookup is at run time because the library that a job
  // loads is often not the one that it was built with.
  const bool is_cuda = std::string_view(kBackend) == "cuda";
  for (const char* name : {is_cuda ? "MPIX_Query_cuda_support" : "MPIX_Query_rocm_support",
                           is_cuda ? "MPIX_Query_cuda_support" : "MPIX_Query_hip_support"}) {
    if (void* query = dlsym(RTLD_DEFAULT, name)) {
      return reinterpret_cast<int (*)()>(query)() != 0 ? Support::yes : Support::no;
    }
  }
  return Support::unknown;
}

}  // namespace latko
