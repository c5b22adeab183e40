#include "gauge_header.hpp"

namespace latko::detail {
namespace {

GaugeHeader read_any_header(InputFile& file, std::string_view start, const GaugeHints& hints) {
  if (is_nersc(start)) return read_nersc_header(file);
  if (is_milc(start)) return read_milc_header(file);
  if (is_lime(start)) return read_lime_header(file, hints);
  if (is_openqcd(start)) return read_openqcd_header(file);
  if (is_hirep(start)) return read_hirep_header(file);
  if (const auto form = bare_links_of(start)) return read_bare_header(file, *form, hints);
  require(start.substr(0, 2) != "\xFF\xFE" && start.substr(0, 2) != "\xFE\xFF",
          "it is UTF-16 text; save it as UTF-8");
  throw InputError(
      "it is not a NERSC, MILC, ILDG, SciDAC, openQCD, HiRep or HDF5 gauge file, and does not "
      "start with an SU(2) or SU(3) matrix");
}

}  // namespace

Group group_of_file(int colors, const std::string& named, const GaugeHints& hints) {
  if (hints.group && hints.group->colors() == colors) return *hints.group;
  const Group group = named.empty() ? Group(colors) : Group::named(named);
  require(group.colors() == colors, "it names the group {}, but has {} colours", group.name(),
          colors);
  return group;
}

std::optional<GaugeHeader> read_gauge_header(InputFile& file, const GaugeHints& hints) {
  const std::string start = file.part(0, kSignatureBytes);
  if (is_hdf5(start)) return std::nullopt;
  refuse_unless(FileKind::gauge, start);
  GaugeHeader header = read_any_header(file, start, hints);
  group_of_file(header.encoding.colors, header.group, hints);
  if (!header.text_offsets.empty()) return header;
  const std::uint64_t present = file.size() - std::min(file.size(), header.offset);
  require(present >= header.bytes(),
          "it is truncated: a lattice of {} needs {} bytes of links, but it has {}; copy the file "
          "again",
          header.size, header.bytes(), present);
  if (header.format != "ildg" && present > header.bytes())
    header.unread = formatted("{} bytes after the links", present - header.bytes());
  return header;
}

Coordinate load_time_first(const char* source, bool is_big_endian) {
  Coordinate size{};
  for (int i = 0; i < kDimensions; ++i, source += sizeof(std::int32_t))
    size[(i + kTime) % kDimensions] = load_bytes<std::int32_t>(source, is_big_endian);
  return size;
}

void append_time_first(std::string& bytes, const Coordinate& size, bool is_big_endian) {
  for (int i = 0; i < kDimensions; ++i)
    append_bytes<std::int32_t>(bytes, size[(i + kTime) % kDimensions], is_big_endian);
}

std::string key_lines(const std::map<std::string, std::string>& keys) {
  std::string text;
  for (auto [key, value] : keys) {
    // Grid ends a header at any line that holds its last word.
    for (std::size_t at = 0; (at = value.find("END_HEADER")) != std::string::npos;)
      value[at + 3] = ' ';
    std::replace_if(
        value.begin(), value.end(), [](unsigned char c) { return c < ' '; }, ' ');
    if (is_metadata_key(key)) text += formatted("{} = {}\n", key, value);
  }
  return text;
}

void add_key_line(std::map<std::string, std::string>& keys, std::string_view line) {
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos) return;
  const std::string key = upper_case(trimmed(line.substr(0, equals)));
  std::string_view value = line.substr(equals + 1);
  value = trimmed(key == kTrajectoryKey ? value.substr(0, value.find('#')) : value);
  if (is_metadata_key(key) && !value.empty()) keys[key] = value;
}

}  // namespace latko::detail

bool latko::is_metadata_key(const std::string& key) {
  if (key.empty() ||
      key.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.") != std::string::npos)
    return false;
  // A writer takes these from the links.
  constexpr const char* kDerived[] = {"HDR_VERSION",    "DATATYPE",   "STORAGE_FORMAT",
                                      "DIMENSION_",     "BOUNDARY_",  "LINK_TRACE",
                                      "PLAQUETTE",      "CHECKSUM",   "SCIDAC_CHECKSUM",
                                      "FLOATING_POINT", "END_HEADER", detail::kGroupKey};
  return std::none_of(std::begin(kDerived), std::end(kDerived),
                      [&](const char* start) { return key.rfind(start, 0) == 0; });
}
