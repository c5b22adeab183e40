// HiRep: the colours, the extents with t first, the plaquette, and then the links as doubles, all
// big-endian. Sites run with z fastest and t slowest, and their links along t, x, y and z.

#include "gauge_header.hpp"

namespace latko::detail {

GaugeHeader read_hirep_header(InputFile& file) {
  constexpr std::size_t kHeaderBytes = 28;
  const std::string start = file.part(0, kHeaderBytes);
  const auto n = load_bytes<std::int32_t>(start.data(), true);
  require(n <= kMostFileColors, "it is a HiRep file of {} colours, which latko lacks", n);
  GaugeHeader header;
  header.format = "hirep";
  header.encoding = {n, n, 8, true};
  header.offset = kHeaderBytes;
  header.order = LinkOrder::hirep;
  header.size = load_time_first(&start[4], true);
  check_lattice_size(header.size);
  // Only the length tells whether SU(2) is stored as matrices.
  if (n == 2 && file.size() - kHeaderBytes <= header.bytes() / 2) header.encoding = kQuaternions;
  header.plaquette = load_bytes<double>(&start[20], true);
  header.plaquette_tolerance = 1e-12;  // as in HiRep's own reader
  return header;
}

Framing hirep_framing(const GaugeSummary& field) {
  std::string bytes;
  append_bytes<std::int32_t>(bytes, field.data.encoding.colors, true);
  append_time_first(bytes, field.data.size, true);
  append_bytes(bytes, field.plaquette, true);
  return {bytes};
}

}  // namespace latko::detail
