// trace.json, in the Trace Event Format.

#include <array>
#include <iterator>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "profile_report.hpp"

namespace latko::detail {

std::string trace_entries(const Trace& trace, int rank) {
  constexpr std::array<const char*, 4> kTracks{"regions", "kernels", "copies", "MPI wait"};
  std::string text =
      fmt::format(R"({{"ph":"M","name":"process_name","pid":{0},"args":{{"name":"rank {0}"}}}},)"
                  "\n",
                  rank);
  for (std::size_t track = 0; track < kTracks.size(); ++track) {
    text +=
        fmt::format(R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"{}"}}}},)"
                    "\n",
                    rank, track + 1, kTracks[track]);
  }
  std::vector<std::string> quoted;
  quoted.reserve(trace.names.size());
  for (const std::string& name : trace.names) quoted.push_back(nlohmann::json(name).dump());
  for (const TraceEvent& event : trace.events) {
    fmt::format_to(std::back_inserter(text),
                   R"({{"ph":"X","name":{},"pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f}}},)"
                   "\n",
                   quoted[event.name], rank, static_cast<int>(event.track) + 1, 1e6 * event.start,
                   1e6 * event.seconds);
  }
  return text;
}

std::string trace_file(std::string entries) {
  entries.erase(entries.rfind(','));
  return "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n" + entries + "\n]}\n";
}

}  // namespace latko::detail
