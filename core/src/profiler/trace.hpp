// The events of one rank, and their text in the Trace Event Format.
#pragma once

#include <string>
#include <vector>

namespace latko::detail {

enum class Track { regions, kernels, copies, mpi };

struct TraceEvent {
  Track track;
  int name;  // its place in the names
  double start;
  double seconds;
};

struct Trace {
  std::vector<std::string> names;
  std::vector<TraceEvent> events;
  bool is_cut = false;
};

/// JSON objects, each followed by a comma.
std::string trace_entries(const Trace& trace, int rank);

/// The file that holds the entries of all ranks.
std::string trace_file(std::string entries);

}  // namespace latko::detail
