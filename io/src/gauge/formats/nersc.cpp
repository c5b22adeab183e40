// NERSC: lines of KEY = value between BEGIN_HEADER and END_HEADER, and then the links.

#include <cmath>
#include <map>
#include <vector>

#include "gauge_header.hpp"

namespace latko::detail {
namespace {

/// Trimmed, in capitals, and fit to be quoted.
std::string normalized(std::string_view text) { return upper_case(excerpt(trimmed(text))); }

struct Entry {
  std::string key;
  std::string value;
  int line;

  template <class... Arguments>
  void check(bool is_good, const char* why, const Arguments&... arguments) const {
    require(is_good, "line {} of its header gives {} as {}", line, key,
            formatted(why, arguments...));
  }
};

class Entries {
 public:
  void add(std::string_view line, int number) {
    line = line.substr(0, line.find('#'));
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) return;
    const Entry entry{normalized(line.substr(0, equals)), normalized(line.substr(equals + 1)),
                      number};
    if (!entry.value.empty()) entries_[entry.key].push_back(entry);
  }

  std::optional<Entry> find(const std::string& key) const {
    const auto found = entries_.find(key);
    if (found == entries_.end()) return std::nullopt;
    const Entry& first = found->second.front();
    for (const Entry& entry : found->second) {
      require(entry.value == first.value, "lines {} and {} of its header give {} as both {} and {}",
              first.line, entry.line, key, first.value, entry.value);
    }
    return first;
  }

  Entry get(const std::string& key) const {
    const auto entry = find(key);
    if (!entry) throw InputError(formatted("its header has no {}", key));
    return *entry;
  }

 private:
  std::map<std::string, std::vector<Entry>> entries_;
};

void read_datatype(LinkEncoding& encoding, const Entry& type) {
  for (int n = 2; n <= kMostFileColors; ++n) {
    const std::string compressed = formatted("4D_SU{}_GAUGE", n);
    if (type.value != compressed && type.value != formatted("{}_{}X{}", compressed, n, n)) continue;
    encoding.colors = n;
    encoding.rows = type.value == compressed ? n - 1 : n;
    return;
  }
  throw InputError(
      formatted("its DATATYPE is {} in line {}, but latko reads 4D_SU3_GAUGE and 4D_SU3_GAUGE_3x3, "
                "and the same for other numbers of colours",
                type.value, type.line));
}

/// Codes disagree on the byte order of a bare IEEE32 or IEEE64. Only one makes a row of length 1.
bool is_little_endian(const std::string& data, const LinkEncoding& encoding) {
  const std::size_t step = encoding.bytes_per_real;
  double norm = 0;
  for (std::size_t at = 0; at < 2 * step * encoding.colors && at + step <= data.size();
       at += step) {
    const double real =
        step == 4 ? load_bytes<float>(&data[at], false) : load_bytes<double>(&data[at], false);
    norm += real * real;
  }
  return std::abs(norm - 1) < 1e-4;
}

/// Blank lines may follow the header, if the links then end exactly with the file.
void skip_blank_lines(GaugeHeader& header, InputFile& file) {
  const std::uint64_t end = header.offset + header.bytes();
  if (file.size() <= end || file.size() - end > kLongestText) return;
  const std::string surplus = file.part(header.offset, file.size() - end);
  if (trimmed(surplus).empty() && surplus.back() == '\n') header.offset += surplus.size();
}

void read_floating_point(GaugeHeader& header, const Entry& type, InputFile& file) {
  LinkEncoding& encoding = header.encoding;
  for (const int bytes : {4, 8}) {
    const std::string bare = formatted("IEEE{}", 8 * bytes);
    if (type.value != bare && type.value != bare + "BIG" && type.value != bare + "LITTLE") continue;
    encoding.bytes_per_real = bytes;
    skip_blank_lines(header, file);
    encoding.is_big_endian =
        type.value == bare
            ? !is_little_endian(file.part(header.offset, encoding.site_bytes()), encoding)
            : type.value == bare + "BIG";
    return;
  }
  throw InputError(formatted(
      "its FLOATING_POINT is {} in line {}, but latko reads IEEE32 and IEEE64, each BIG or LITTLE",
      type.value, type.line));
}

}  // namespace

GaugeHeader read_nersc_header(InputFile& file) {
  const std::string text = file.part(0, kLongestText);
  GaugeHeader header;
  Entries entries;
  for (int number = 1;; ++number) {
    const std::size_t end = text.find('\n', header.offset);
    require(end != std::string::npos,
            "it is truncated or damaged: it has no END_HEADER line in its first {} bytes",
            text.size());
    const auto line = std::string_view(text).substr(header.offset, end - header.offset);
    header.offset = end + 1;
    if (normalized(line.substr(0, line.find('#'))) == "END_HEADER") break;
    entries.add(line, number);
    add_key_line(header.metadata.keys, line);
  }

  header.format = "nersc";
  for (int mu = 0; mu < kDimensions; ++mu) {
    const Entry extent = entries.get(formatted("DIMENSION_{}", mu + 1));
    extent.check(parse_number(extent.value, header.size[mu]) == std::errc{},
                 "'{}', which is not a whole number", extent.value);
  }
  check_lattice_size(header.size);
  read_datatype(header.encoding, entries.get("DATATYPE"));
  if (const auto entry = entries.find(kGroupKey)) header.group = entry->value;
  read_floating_point(header, entries.find("FLOATING_POINT").value_or(Entry{"", "IEEE32BIG", 0}),
                      file);
  if (const auto entry = entries.find("CHECKSUM")) {
    std::uint32_t sum = 0;
    entry->check(parse_hex(entry->value, sum) == std::errc{},
                 "'{}', which is not a 32-bit hexadecimal number", entry->value);
    header.checksum_kind = ChecksumKind::nersc;
    header.checksum = {sum, 0};
  }
  if (const auto entry = entries.find("PLAQUETTE")) {
    double stated = 0;
    entry->check(parse_real(entry->value, stated), "'{}', which is not a number", entry->value);
    // Codes that do not check it may leave a zero there, or normalise it to the number of colours.
    if (stated != 0) header.plaquette = stated > 1.001 ? stated / header.encoding.colors : stated;
    header.plaquette_tolerance = 1e-5;  // some codes print only six digits
  }
  return header;
}

Framing nersc_framing(const GaugeSummary& field) {
  const int n = field.data.encoding.colors;
  std::string text = formatted(
      "BEGIN_HEADER\nHDR_VERSION = 1.0\nDATATYPE = 4D_SU{}_GAUGE_{}x{}\nSTORAGE_FORMAT = 1.0\n", n,
      n, n);
  for (int mu = 0; mu < kDimensions; ++mu)
    text += formatted("DIMENSION_{} = {}\nBOUNDARY_{} = {}\n", mu + 1, field.data.size[mu], mu + 1,
                      mu == kTime ? field.time_boundary : "PERIODIC");
  if (!field.group.is_special_unitary())
    text += formatted("{} = {}\n", kGroupKey, field.group.name());
  std::map<std::string, std::string> keys = field.metadata.keys;
  // Grid's reader needs a trajectory.
  keys.insert({{kTrajectoryKey, "0"}, {"CREATOR", "latko"}});
  return {
      formatted("{}LINK_TRACE = {:.15g}\nPLAQUETTE = {:.15g}\nCHECKSUM = {}\n{}FLOATING_POINT = "
                "IEEE{}BIG\nEND_HEADER\n",
                text, field.link_trace, field.plaquette, as_hex(field.checksum[0]), key_lines(keys),
                8 * field.data.encoding.bytes_per_real)};
}

}  // namespace latko::detail
