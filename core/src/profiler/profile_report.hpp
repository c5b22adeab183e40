// Puts a profile into words, tables and files.
#pragma once

#include <string>
#include <vector>

#include <latko/core/profiler/profile_result.hpp>

namespace latko::detail {

/// As "host to device".
const char* name_of(CopyRoute route);

/// The first row is the head. The first `text_columns` hold words, and the others figures.
struct Table {
  std::string title;
  std::vector<std::vector<std::string>> rows;
  std::size_t text_columns = 1;
};

/// Rows of a name and its value: the machine, the versions and the ceilings.
std::vector<std::vector<std::string>> setting_of(const ProfileResult& profile);

/// Phases, kernels, copies and ranks. Kernels and copies are cut to the `most_rows` longest.
std::vector<Table> tables_of(const ProfileResult& profile, std::size_t most_rows);

std::string percent_text(double part, double whole);

std::vector<std::string> findings_of(const ProfileResult& profile);

std::string kernels_csv(const ProfileResult& profile);
std::string profile_json(const ProfileResult& profile);
std::string report_html(const ProfileResult& profile);

enum class Track { regions, kernels, copies, mpi };

struct TraceEvent {
  Track track;
  int name;  // its place in the names
  double start;
  double seconds;
};

/// The events of one rank.
struct Trace {
  std::vector<std::string> names;
  std::vector<TraceEvent> events;
  bool is_cut = false;
};

/// Objects in the Trace Event Format, each followed by a comma.
std::string trace_entries(const Trace& trace, int rank);

/// The file that holds the entries of all ranks.
std::string trace_file(std::string entries);

}  // namespace latko::detail
