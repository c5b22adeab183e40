// ILDG and SciDAC: a chain of LIME records. One holds the links, and others XML that describes
// them. Much of that XML is not well-formed, so it is searched for tags and not parsed.

#include <map>

#include <latko/core/process_grid.hpp>

#include "gauge_header.hpp"

namespace latko::detail {
namespace {

constexpr std::uint32_t kMark = 0x456789AB;
constexpr std::size_t kRecordHeaderBytes = 144;
constexpr int kMostRecords = 65536;
constexpr std::uint32_t kBeginsMessage = 0x8000;
constexpr std::uint32_t kEndsMessage = 0x4000;

constexpr const char* kIldgFormat = "ildg-format";
constexpr const char* kFileXml = "scidac-private-file-xml";
constexpr const char* kRecordXml = "scidac-private-record-xml";
constexpr const char* kChecksumXml = "scidac-checksum";

std::uint64_t padded(std::uint64_t length) { return (length + 7) / 8 * 8; }

class Records {
 public:
  explicit Records(InputFile& file) {
    std::uint64_t at = 0;
    for (int count = 0; at < file.size(); ++count) {
      require(count < kMostRecords, "it has more than ", kMostRecords, " LIME records");
      const std::string head = file.part(at, kRecordHeaderBytes);
      require(head.size() == kRecordHeaderBytes,
              "it is truncated: it ends within the header of a LIME record");
      require(is_lime(head), "it is damaged: no LIME record starts at byte ", at);
      const auto length = load_bytes<std::uint64_t>(&head[8], true);
      const std::string type = head.substr(16, head.find('\0', 16) - 16);
      at += kRecordHeaderBytes;
      require(length <= file.size() - at, "it is truncated: its record '", excerpt(type),
              "' needs ", length, " bytes, but it has ", file.size() - at, "; copy the file again");
      take(file, type, at, length);
      at += padded(length);
    }
    require(links_offset > 0, "it is a LIME file without a record of links");
  }

  /// The text within a tag of a record.
  std::optional<std::string> find(const std::string& type, const std::string& tag) const {
    const auto record = texts_.find(type);
    if (record == texts_.end()) return std::nullopt;
    const std::string_view xml = record->second;
    const std::size_t open = xml.find('<' + tag + '>');
    if (open == std::string::npos) return std::nullopt;
    const std::string_view rest = xml.substr(open + tag.size() + 2);
    return std::string(trimmed(rest.substr(0, rest.find('<'))));
  }

  std::optional<int> number(const std::string& type, const std::string& tag) const {
    const auto text = find(type, tag);
    if (!text) return std::nullopt;
    int value = 0;
    require(parse_number(*text, value) == std::errc{}, "its record ", type, " gives ", tag, " as '",
            excerpt(*text), "', which is not a whole number");
    return value;
  }

  bool has(const std::string& type) const { return texts_.count(type) > 0; }

  std::uint64_t links_offset = 0;
  std::uint64_t links_bytes = 0;

 private:
  void take(InputFile& file, const std::string& type, std::uint64_t at, std::uint64_t length) {
    if (type == "ildg-binary-data" || type == "scidac-binary-data") {
      require(links_offset == 0,
              "it holds more than one field, and latko reads files of one gauge field");
      links_offset = at;
      links_bytes = length;
    } else if (type == kIldgFormat || type == kFileXml || type == kRecordXml ||
               type == kChecksumXml) {
      require(length <= kLongestText, "its record ", type, " is longer than ", kLongestText,
              " bytes");
      texts_[type] = file.part(at, length);
    }
  }

  std::map<std::string, std::string> texts_;
};

/// What the ILDG and the SciDAC records say, where either does.
template <class T>
std::optional<T> in_agreement(const char* name, const std::optional<T>& ildg,
                              const std::optional<T>& scidac) {
  if (ildg && scidac)
    require(*ildg == *scidac, "its records give the ", name, " as both ", *ildg, " and ", *scidac);
  return ildg ? ildg : scidac;
}

std::optional<Coordinate> stated_size(const Records& records) {
  std::optional<Coordinate> ildg;
  if (records.find(kIldgFormat, "lx")) {
    Coordinate& size = ildg.emplace();
    for (int mu = 0; mu < kDimensions; ++mu)
      size[mu] = records.number(kIldgFormat, concat('l', kAxisNames[mu])).value_or(0);
  }
  std::optional<Coordinate> scidac;
  if (const auto dims = records.find(kFileXml, "dims"))
    scidac = parse_coordinate("its tag 'dims'", excerpt(*dims));
  return in_agreement("size", ildg, scidac);
}

std::optional<int> stated_colors(const Records& records) {
  std::optional<int> ildg;
  if (const auto field = records.find(kIldgFormat, "field")) {
    require(*field == "su2gauge" || *field == "su3gauge", "its field is '", excerpt(*field),
            "', but latko reads su2gauge and su3gauge");
    ildg = *field == "su2gauge" ? 2 : 3;
  }
  // Some codes leave 0 for what they do not fill in.
  const auto scidac = records.number(kRecordXml, "colors");
  return in_agreement("colours", ildg, scidac == 0 ? std::nullopt : scidac);
}

std::optional<int> stated_bits(const Records& records) {
  const auto letter = records.find(kRecordXml, "precision");
  std::optional<int> scidac;
  if (letter == "F" || letter == "D") scidac = letter == "F" ? 32 : 64;
  return in_agreement("precision", records.number(kIldgFormat, "precision"), scidac);
}

/// The length of the links tells what the records leave open.
LinkEncoding find_encoding(const Records& records, const Coordinate& size,
                           const GaugeHints& hints) {
  const std::optional<int> colors = stated_colors(records) ? stated_colors(records) : hints.colors;
  const std::optional<int> bits = stated_bits(records);
  const std::optional<int> rows = records.number(kIldgFormat, "rows");
  for (const int n : {3, 2}) {
    for (const int bytes : {8, 4}) {
      const LinkEncoding encoding{n, rows == n - 1 ? n - 1 : n, bytes, true};
      if (colors.value_or(n) == n && bits.value_or(8 * bytes) == 8 * bytes &&
          volume_of(size) * encoding.site_bytes() == records.links_bytes)
        return encoding;
    }
  }
  throw InputError(concat("its ", records.links_bytes, " bytes of data are not the links of ",
                          colors ? concat("an SU(", *colors, ")") : "a", " gauge field of ", size,
                          bits ? concat(" in ", *bits, " bits") : ""));
}

std::string record_header(const std::string& type, std::uint64_t length, std::uint32_t flags) {
  constexpr std::uint32_t kVersion = 1;
  std::string bytes;
  append_bytes(bytes, kMark, true);
  append_bytes(bytes, kVersion << 16U | flags, true);
  append_bytes(bytes, length, true);
  bytes += type;
  bytes.resize(kRecordHeaderBytes);
  return bytes;
}

/// Readers in C expect the zero at the end.
std::string text_record(const std::string& type, const std::string& text, std::uint32_t flags = 0) {
  std::string bytes = record_header(type, text.size() + 1, flags) + text;
  bytes.resize(padded(bytes.size() + 1));
  return bytes;
}

template <class... Parts>
std::string tag(const char* name, const Parts&... content) {
  return concat('<', name, '>', content..., "</", name, '>');
}

}  // namespace

bool is_lime(std::string_view start) {
  return start.size() >= 4 && load_bytes<std::uint32_t>(&start.front(), true) == kMark;
}

GaugeHeader read_lime_header(InputFile& file, const GaugeHints& hints) {
  const Records records(file);
  const std::optional<Coordinate> stated = stated_size(records);
  if (!stated && !hints.size) throw InputError("it does not state its size; give --size X,Y,Z,T");
  GaugeHeader header;
  header.format = "ildg";
  header.size = stated.value_or(hints.size.value_or(Coordinate{}));
  check_lattice_size(header.size);
  header.encoding = find_encoding(records, header.size, hints);
  header.offset = records.links_offset;
  if (!records.has(kChecksumXml)) return header;
  header.checksum_kind = ChecksumKind::scidac;
  for (const int i : {0, 1}) {
    std::uint32_t sum = 0;
    require(parse_hex(records.find(kChecksumXml, i == 0 ? "suma" : "sumb").value_or(""), sum) ==
                std::errc{},
            "its record ", kChecksumXml, " lacks the two hexadecimal sums");
    header.checksum[i] = sum;
  }
  return header;
}

Framing lime_framing(const GaugeSummary& field) {
  const std::string xml = R"(<?xml version="1.0" encoding="UTF-8"?>)";
  const Coordinate& size = field.data.size;
  const LinkEncoding& encoding = field.data.encoding;
  const int n = encoding.colors;
  const char precision = encoding.bytes_per_real == 4 ? 'F' : 'D';
  const std::string file_xml =
      tag("scidacFile", tag("version", "1.1"), tag("spacetime", kDimensions),
          tag("dims", size[0], ' ', size[1], ' ', size[2], ' ', size[3], ' '), tag("volfmt", 0));
  const std::string record_xml =
      tag("scidacRecord", tag("version", "1.0"), tag("date", field.date, " UTC"),
          tag("globaldata", 0), tag("datatype", "QDP_", precision, n, "_ColorMatrix"),
          tag("precision", precision), tag("colors", n),
          tag("typesize", encoding.site_bytes() / kDimensions), tag("datacount", kDimensions));
  const std::string info = tag("info", tag("plaq", std::setprecision(15), field.plaquette),
                               tag("linktr", std::setprecision(15), field.link_trace));
  const std::string format = concat(
      R"(<ildgFormat xmlns="http://www.lqcd.org/ildg" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" )"
      R"(xsi:schemaLocation="http://www.lqcd.org/ildg/filefmt.xsd">)",
      tag("version", "1.0"), tag("field", "su", n, "gauge"),
      tag("precision", 8 * encoding.bytes_per_real), tag("lx", size[0]), tag("ly", size[1]),
      tag("lz", size[2]), tag("lt", size[3]), "</ildgFormat>");
  const std::string sums =
      tag("scidacChecksum", tag("version", "1.0"), tag("suma", as_hex(field.checksum[0])),
          tag("sumb", as_hex(field.checksum[1])));
  return {
      text_record(kFileXml, xml + file_xml, kBeginsMessage) +
          text_record("scidac-file-xml", xml + tag("title", "latko gauge field"), kEndsMessage) +
          text_record(kRecordXml, xml + record_xml, kBeginsMessage) +
          text_record("scidac-record-xml", xml + info) + text_record(kIldgFormat, xml + format) +
          text_record("ildg-data-lfn", "lfn://" + field.name) +
          record_header("ildg-binary-data", field.data.bytes(), 0),
      text_record(kChecksumXml, xml + sums, kEndsMessage)};
}

}  // namespace latko::detail
