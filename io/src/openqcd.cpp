// openQCD: the extents with t first, the plaquette normalised to 3, and then the links as doubles,
// all little-endian. openqcd_order.hpp has the order of the links.

#include <cmath>

#include <latko/core/process_grid.hpp>

#include "gauge_header.hpp"

namespace latko::detail {
namespace {

constexpr std::size_t kHeaderBytes = 24;

GaugeHeader parse(std::string_view start) {
  GaugeHeader header;
  header.format = "openqcd";
  header.encoding = {3, 3, 8, false};
  header.offset = kHeaderBytes;
  header.is_in_openqcd_order = true;
  for (int i = 0; i < kDimensions; ++i)
    header.size[(i + kTime) % kDimensions] =
        load_bytes<std::int32_t>(&start[std::size_t{4} * i], false);
  header.plaquette = load_bytes<double>(&start[16], false) / 3;
  header.plaquette_tolerance = 1e-11;
  return header;
}

}  // namespace

// It has no mark, so the header must make sense. Its length is checked later, to name a short file.
bool is_openqcd(std::string_view start) {
  if (start.size() < kHeaderBytes) return false;
  const GaugeHeader header = parse(start);
  const auto& extents = header.size.elements;
  return std::all_of(std::begin(extents), std::end(extents),
                     [](int extent) { return extent > 0 && extent < 1 << 16; }) &&
         std::abs(header.plaquette.value_or(0)) < 1.001;
}

GaugeHeader read_openqcd_header(InputFile& file) {
  GaugeHeader header = parse(file.part(0, kHeaderBytes));
  check_lattice_size(header.size);
  require(file.size() <= kHeaderBytes + header.bytes(), "it starts like an openQCD file of ",
          header.size, ", but has ", file.size(), " bytes, not ", kHeaderBytes + header.bytes());
  return header;
}

Framing openqcd_framing(const GaugeSummary& field) {
  std::string bytes;
  for (int i = 0; i < kDimensions; ++i)
    append_bytes<std::int32_t>(bytes, field.data.size[(i + kTime) % kDimensions], false);
  append_bytes(bytes, 3 * field.plaquette, false);
  return {bytes};
}

}  // namespace latko::detail
