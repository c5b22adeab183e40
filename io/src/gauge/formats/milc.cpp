// MILC: a mark, four extents, a date, an order flag, perhaps a list of sites, two checksums, and
// then the links as floats. All is in the byte order of the machine that wrote it.

#include "gauge_header.hpp"

namespace latko::detail {
namespace {

constexpr const char* kDateKey = "CREATION_DATE";
constexpr std::size_t kDateOffset = 20;
constexpr std::size_t kOrderFlagOffset = 84;
constexpr std::size_t kFixedBytes = 88;

}  // namespace

GaugeHeader read_milc_header(InputFile& file) {
  const std::string start = file.part(0, kFixedBytes);
  require(start.size() == kFixedBytes, "it is truncated: it ends within its header");
  const bool is_big_endian = load_bytes<std::int32_t>(start.data(), true) == kMilcMark;
  GaugeHeader header;
  header.format = "milc";
  header.encoding = {3, 3, 4, is_big_endian};
  for (int mu = 0; mu < kDimensions; ++mu)
    header.size[mu] = load_bytes<std::int32_t>(&start[4 + 4 * mu], is_big_endian);
  check_lattice_size(header.size);
  const std::string date = start.substr(kDateOffset, kOrderFlagOffset - kDateOffset);
  add_key_line(header.metadata.keys, formatted("{}={}", kDateKey, date.substr(0, date.find('\0'))));
  header.offset = kFixedBytes;
  if (load_bytes<std::int32_t>(&start[kOrderFlagOffset], is_big_endian) != 0) {
    header.site_list_offset = kFixedBytes;
    header.offset += 4 * volume_of(header.size);
  }
  const std::string sums = file.part(header.offset, 8);
  require(sums.size() == 8, "it is truncated: it ends before its checksums");
  header.offset += 8;
  header.checksum = {load_bytes<std::uint32_t>(sums.data(), is_big_endian),
                     load_bytes<std::uint32_t>(&sums[4], is_big_endian)};
  header.checksum_kind = ChecksumKind::milc;
  return header;
}

Framing milc_framing(const GaugeSummary& field) {
  const bool is_big_endian = field.data.encoding.is_big_endian;
  std::string bytes;
  append_bytes(bytes, kMilcMark, is_big_endian);
  for (const std::int32_t extent : field.data.size.elements)
    append_bytes(bytes, extent, is_big_endian);
  const std::string date = field.metadata.value_of(kDateKey);
  bytes += (date.empty() ? field.date : date).substr(0, kOrderFlagOffset - kDateOffset - 1);
  bytes.resize(kFixedBytes);
  for (const std::uint64_t sum : field.checksum)
    append_bytes(bytes, static_cast<std::uint32_t>(sum), is_big_endian);
  return {bytes};
}

}  // namespace latko::detail
