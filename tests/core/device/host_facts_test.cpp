#include "device/system/host_facts.hpp"

#include <sys/resource.h>

#include <map>

#include <latko/core/config.hpp>
#include <latko/core/device/memory.hpp>

#include "support/checks.hpp"
#include "support/files.hpp"

namespace latko::test {
namespace {

/// Of a machine with 1,024,000 bytes, of which 512,000 are free.
detail::HostMemory memory_with(std::map<std::string, std::string> files) {
  const TemporaryFolder root;
  files["proc/meminfo"] = "MemTotal: 1000 kB\nMemFree: 100 kB\nMemAvailable: 500 kB\n";
  for (const auto& [name, content] : files) {
    std::filesystem::create_directories(std::filesystem::path(root / name).parent_path());
    root.write(name, content);
  }
  return detail::host_memory(root / "");
}

TEST(HostMemory, IsTheMachinesWithoutALimit) {
  const auto memory =
      memory_with({{"proc/self/cgroup", "0::/user\n"}, {"sys/fs/cgroup/user/memory.max", "max\n"}});
  EXPECT_EQ(memory.limit, 1024000);
  EXPECT_EQ(memory.free, 512000);
}

TEST(HostMemory, FollowsTheLimitOfAJobAboveTheTask) {
  const std::string job = "sys/fs/cgroup/system.slice/slurmstepd.scope/job_7/";
  const auto memory = memory_with(
      {{"proc/self/cgroup", "0::/system.slice/slurmstepd.scope/job_7/step_0/user/task_1\n"},
       {job + "memory.max", "9000\n"},
       {job + "memory.current", "5000\n"},
       {job + "memory.stat", "anon 2000\nfile 3000\ninactive_file 1000\nactive_file 2000\n"},
       {job + "step_0/user/task_1/memory.max", "max\n"}});
  EXPECT_EQ(memory.limit, 9000);
  EXPECT_EQ(memory.free, 7000);
}

TEST(HostMemory, FollowsTheFirstVersionOfControlGroups) {
  const std::string job = "sys/fs/cgroup/memory/slurm/uid_5/job_7/";
  const auto memory = memory_with(
      {{"proc/self/cgroup", "5:cpu,cpuacct:/\n4:memory:/slurm/uid_5/job_7/step_0\n0::/\n"},
       {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"},
       {job + "memory.limit_in_bytes", "8000\n"},
       {job + "memory.usage_in_bytes", "3000\n"},
       {job + "memory.stat", "inactive_file 1\ntotal_inactive_file 500\ntotal_active_file 0\n"}});
  EXPECT_EQ(memory.limit, 8000);
  EXPECT_EQ(memory.free, 5500);
}

TEST(HostMemory, FollowsAContainerThatSeesOnlyItsOwnGroup) {
  EXPECT_EQ(memory_with(
                {{"proc/self/cgroup", "0::/docker/abc\n"}, {"sys/fs/cgroup/memory.max", "4000\n"}})
                .free,
            4000);
}

TEST(HostMemory, FollowsUlimit) {
  if (kOnGpu) GTEST_SKIP() << "the limit is for the host";
  constexpr double kRoom = 3e8;
  rlimit old{};
  getrlimit(RLIMIT_AS, &old);
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit tight{pages * sysconf(_SC_PAGESIZE) + static_cast<rlim_t>(kRoom), old.rlim_max};
  setrlimit(RLIMIT_AS, &tight);
  const double room = available_memory(world());
  setrlimit(RLIMIT_AS, &old);
  EXPECT_NEAR(room, kRoom, kRoom / 3);
}

TEST(CpuName, TellsArmCoresApart) {
  const auto name_of = [](const std::string& text) {
    std::istringstream cpuinfo(text);
    return detail::cpu_name(cpuinfo);
  };
  EXPECT_EQ(name_of("processor\t: 0\ncpu family\t: 25\nmodel name\t: AMD EPYC 7763\n"),
            "AMD EPYC 7763");
  EXPECT_EQ(name_of("processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f\n\n"
                    "processor\t: 1\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f\n"),
            "Arm, implementer 0x41, part 0xd4f");
  EXPECT_EQ(name_of("model name\t: ARMv8\nCPU implementer\t: 0x46\nCPU part\t: 0x001\n"),
            "Arm, implementer 0x46, part 0x001");
  EXPECT_EQ(name_of("processor\t: 0\ncpu\t\t: POWER9, altivec supported\n"),
            "POWER9, altivec supported");
  EXPECT_EQ(name_of(""), "unknown");
}

TEST(GpuAwareMpi, HeedsAVariableOnlyForItsOwnLibrary) {
  const auto support = [](const char* library, Support answer,
                          std::map<std::string, std::string> variables) {
    return detail::gpu_support_of(library, "cuda", answer,
                                  [&](const char* name) { return variables[name]; });
  };
  const char* cray = "MPI VERSION    : CRAY MPICH version 8.1.27.26 (ANL base 3.4a2)";
  const char* mvapich = "MVAPICH2 Version      :\t2.3.7";
  EXPECT_EQ(support(cray, Support::unknown, {{"MPICH_GPU_SUPPORT_ENABLED", "1"}}), Support::yes);
  EXPECT_EQ(support(cray, Support::yes, {{"MPICH_GPU_SUPPORT_ENABLED", ""}}), Support::no);
  EXPECT_EQ(support(cray, Support::unknown, {{"MV2_USE_CUDA", "1"}}), Support::no);
  EXPECT_EQ(support(mvapich, Support::unknown, {{"MV2_USE_CUDA", "1"}}), Support::yes);
  EXPECT_EQ(support(mvapich, Support::yes, {{"MV2_USE_CUDA", "0"}}), Support::no);
  EXPECT_EQ(support(mvapich, Support::unknown, {{"MV2_USE_ROCM", "1"}}), Support::unknown);
  EXPECT_EQ(support("Intel(R) MPI Library 2021.9", Support::unknown, {{"I_MPI_OFFLOAD", "2"}}),
            Support::yes);
  for (const char* library : {"MPICH Version:\t4.0.2", "Open MPI v4.1.4"}) {
    EXPECT_EQ(
        support(library, Support::no, {{"MPICH_GPU_SUPPORT_ENABLED", "1"}, {"I_MPI_OFFLOAD", "1"}}),
        Support::no);
    EXPECT_EQ(support(library, Support::yes, {}), Support::yes);
  }
}

}  // namespace
}  // namespace latko::test
