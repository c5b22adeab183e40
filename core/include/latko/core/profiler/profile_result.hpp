// What a Profiler found on one rank. Times are in seconds.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <latko/core/device/ceilings.hpp>
#include <latko/core/device/system_info.hpp>
#include <latko/core/profile.hpp>

namespace latko {

enum class RegionKind {
  work,
  files  ///< its time in the host's code counts as I/O
};

/// These add up to the whole, except on a GPU, where copies and MPI can overlap with kernels.
struct TimeSplit {
  double kernels = 0;
  double copies = 0;
  double mpi_wait = 0;  ///< in latko's own calls
  double io = 0;
  double unaccounted = 0;  ///< the rest: the host's code, and the gaps between launches
};

/// Over the ranks.
struct Spread {
  double least = 0;
  double most = 0;
};

/// All visits to a region by one path. Its times include those of the regions within it.
struct PhaseResult {
  std::string name;
  std::string path;  ///< the names from the outermost region on, joined by " / "
  int depth = 0;
  RegionKind kind = RegionKind::work;
  std::int64_t calls = 0;
  double seconds = 0;
  TimeSplit split = {};
  double own_unaccounted = 0;  ///< outside the regions within it
  Spread spread = {};
};

struct KernelResult {
  std::string name;             ///< the label, shortened
  bool is_application = false;  ///< launched through Kokkos directly, and so never tuned
  bool is_tunable = false;      ///< the tuner chose the shape of some of its launches
  KernelProfile total = {};
  /// The time that the ceilings allow over the time taken. Zero if either is unknown.
  double roofline_fraction = 0;
  Spread spread = {};
};

/// The copies that one region made itself, along one route.
struct CopyResult {
  std::string region;  ///< its path
  CopyRoute route = CopyRoute::host_to_host;
  CopyProfile total = {};
  std::int64_t sums = 0;  ///< how many were sums that a kernel wrote to the host, within its time
};

struct RankResult {
  double seconds = 0;
  TimeSplit split = {};
  double peak_device_bytes = 0;    ///< in Kokkos allocations
  double peak_resident_bytes = 0;  ///< of the process, on the host
};

struct ProfileResult {
  std::string title;
  SystemInfo system = {};
  Ceilings ceilings = {};             ///< one rank's part; zero if not measured
  std::vector<PhaseResult> phases;    ///< depth first; the first is the whole
  std::vector<KernelResult> kernels;  ///< longest first
  std::vector<CopyResult> copies;     ///< longest first
  std::vector<RankResult> ranks;      ///< of every rank, in order
  std::vector<std::string> findings;  ///< plain sentences
};

/// The copies of all regions together.
CopyResult copies_along(const ProfileResult& profile, CopyRoute route);

/// The profile as text for a terminal.
std::string summary_of(const ProfileResult& profile);

}  // namespace latko
