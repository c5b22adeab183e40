// openQCD: the extents with t first, the plaquette normalised to 3, and then the links as doubles,
// all little-endian. link_pieces.hpp has the order of the links.

#include "gauge_header.hpp"

namespace latko::detail {

GaugeHeader read_openqcd_header(InputFile& file) {
  constexpr std::size_t kHeaderBytes = 24;
  const std::string start = file.part(0, kHeaderBytes);
  GaugeHeader header;
  header.format = "openqcd";
  header.encoding = {3, 3, 8, false};
  header.offset = kHeaderBytes;
  header.order = LinkOrder::openqcd;
  header.size = load_time_first(start.data(), false);
  header.plaquette = load_bytes<double>(&start[16], false) / 3;
  header.plaquette_tolerance = 1e-11;
  check_lattice_size(header.size);
  return header;
}

Framing openqcd_framing(const GaugeSummary& field) {
  std::string bytes;
  append_time_first(bytes, field.data.size, false);
  append_bytes(bytes, 3 * field.plaquette, false);
  return {bytes};
}

}  // namespace latko::detail
