#include "nersc_header.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <string>
#include <vector>

#include <latko/core/error.hpp>
#include <latko/core/process_grid.hpp>

namespace latko::detail {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::size_t kLongestQuote = 40;

/// Trimmed and in capitals. Bytes that could upset a terminal, if quoted, become question marks.
std::string normalized(std::string_view text) {
  const std::size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  std::string result(text.substr(first, text.find_last_not_of(kBlanks) - first + 1));
  for (char& c : result) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
    if (c < ' ' || c > '~') c = '?';
  }
  return result;
}

class Entries {
 public:
  void add(std::string_view line) {
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) return;
    const std::string_view rest = line.substr(equals + 1);
    std::string value = normalized(rest.substr(0, rest.find('#'))).substr(0, kLongestQuote);
    if (!value.empty()) values_[normalized(line.substr(0, equals))].push_back(std::move(value));
  }

  std::optional<std::string> find(const std::string& key) const {
    const auto entry = values_.find(key);
    if (entry == values_.end()) return std::nullopt;
    const std::string& first = entry->second.front();
    for (const std::string& value : entry->second) {
      require(value == first, "its header gives ", key, " as both ", first, " and ", value);
    }
    return first;
  }

  std::string get(const std::string& key) const {
    const auto value = find(key);
    if (!value) throw InputError(concat("its header has no ", key));
    return *value;
  }

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

template <class Integer>
Integer parse_integer(const std::string& key, std::string_view text, int base) {
  Integer value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, base);
  require(error == std::errc() && stop == end, "its header gives ", key, " as '", text,
          "', which is not a ", base == 16 ? "32-bit hexadecimal" : "whole", " number");
  return value;
}

double parse_real(const std::string& key, std::string text) {
  std::replace(text.begin(), text.end(), 'D', 'E');  // as Fortran writes exponents
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + (text[0] == '+' ? 1 : 0), end, value);
  require(error == std::errc() && stop == end, "its header gives ", key, " as '", text,
          "', which is not a number");
  return value;
}

void read_datatype(NerscHeader& header, const std::string& type) {
  for (const int n : {2, 3}) {
    const std::string compressed = concat("4D_SU", n, "_GAUGE");
    if (type != compressed && type != concat(compressed, '_', n, 'X', n)) continue;
    header.colors = n;
    header.stored_rows = type == compressed ? n - 1 : n;
    return;
  }
  throw InputError(concat("its DATATYPE is ", type,
                          ", but latko reads 4D_SU3_GAUGE, "
                          "4D_SU3_GAUGE_3x3, 4D_SU2_GAUGE and 4D_SU2_GAUGE_2x2"));
}

void read_floating_point(NerscHeader& header, const std::string& type) {
  for (const int bytes : {4, 8}) {
    const std::string bare = concat("IEEE", 8 * bytes);
    if (type != bare && type != bare + "BIG" && type != bare + "LITTLE") continue;
    header.bytes_per_real = bytes;
    if (type != bare) header.big_endian = type == bare + "BIG";
    return;
  }
  throw InputError(concat("its FLOATING_POINT is ", type,
                          ", but latko reads IEEE32 and IEEE64, each BIG or LITTLE"));
}

}  // namespace

bool is_nersc(std::string_view start) {
  if (start.substr(0, kByteOrderMark.size()) == kByteOrderMark) {
    start.remove_prefix(kByteOrderMark.size());
  }
  start.remove_prefix(std::min(start.find_first_not_of(kBlanks), start.size()));
  constexpr std::string_view kMark = "BEGIN_HEADER";
  return normalized(start.substr(0, kMark.size())) == kMark;
}

NerscHeader parse_nersc_header(std::string_view start) {
  NerscHeader header;
  Entries entries;
  for (;;) {
    const std::size_t end = start.find('\n', header.data_offset);
    require(end != std::string_view::npos,
            "it is truncated or damaged: its header has no END_HEADER line");
    const std::string_view line = start.substr(header.data_offset, end - header.data_offset);
    header.data_offset = end + 1;
    if (normalized(line) == "END_HEADER") break;
    entries.add(line);
  }

  for (int mu = 0; mu < kDimensions; ++mu) {
    const std::string key = concat("DIMENSION_", mu + 1);
    header.size[mu] = parse_integer<int>(key, entries.get(key), 10);
  }
  check_lattice_size(header.size);
  read_datatype(header, entries.get("DATATYPE"));
  read_floating_point(header, entries.find("FLOATING_POINT").value_or("IEEE32BIG"));
  if (const auto text = entries.find("CHECKSUM")) {
    const std::size_t prefix = text->rfind("0X", 0) == 0 ? 2 : 0;
    header.checksum = parse_integer<std::uint32_t>("CHECKSUM", text->substr(prefix), 16);
  }
  if (const auto text = entries.find("PLAQUETTE"))
    header.plaquette = parse_real("PLAQUETTE", *text);
  return header;
}

}  // namespace latko::detail
